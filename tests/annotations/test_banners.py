"""From frames to lines of text, from lines to listed people, and from their names to voices. No OCR is needed."""

import pytest

from annotations.banners import banners_in
from annotations.names import Directory
from annotations.overlays import read_screen
from corpus.archive.ties import Tie, sightings_of, weigh
from corpus.sources import speaker_from
from schemas.archive import HeardTurn, Overlay
from schemas.span import RATE, Span
from tests.broadcasts import BarcodeReader, frame_with

NAMES = ["João Gonçalvim", "Ana Brânz", "Ana Brânz Oakhollow", "Quillfeather, Odo", "Mario Vasqueñez", "Li Wu"]
PEOPLE = Directory(speaker_from(name, {}) for name in NAMES)
JOAO, ANA, _, ODO, MARIO, _ = NAMES


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("JOAO GONCALVIM", JOAO),
        ("JOÃOGONÇALVIM", JOAO),
        ("J0ão Gonça1vim", JOAO),
        ("GONÇALVIM João", JOAO),
        ("João Gonçalvim, Lisbon", JOAO),
        ("JOÃO GONÇALVIM I Head of rivers", JOAO),
        ("JOÃO GONÇALVIM Baker in Easthollow", JOAO),
        ("João Gonçalvim Ministro da Saúde", JOAO),
        ("João Gonçalvim Marine biologist", JOAO),
        ("Prime Minister João Gonçalvim", JOAO),
        ("Dr. Ana Brânz", ANA),
        ("ANA BRÂNZ OAKHOLLOW", "Ana Brânz Oakhollow"),
        ("Odo Quillfeather", ODO),
        ("Li Wu", "Li Wu"),
        ("Li Xu", None),
        ("Ana Brânz Fenwick", None),
        ("João Gonçalvim resigns after vote", None),
        ("JOÃO GONÇALVIM MEETS PRESIDENT", None),
        ("Police question João Gonçalvim", None),
        ("João Gonçalvim's lawyer", None),
        ("Lawyer for João Gonçalvim", None),
        ("João Gonçalvim: we will win", None),
        ("João Gonçalvim, Ana Brânz", None),
        ("", None),
        ("|", None),
    ],
)
def test_a_banner_names_somebody_and_a_headline_does_not(line, name):
    found = PEOPLE.named_in(line)
    assert (found and (found.speaker.name, found.exact)) == (name and (name, True))


def test_a_name_with_a_slip_matches_but_not_exactly():
    assert PEOPLE.named_in("Maria Vasquenez")[:2] == (speaker_from(MARIO, {}), False)


def test_still_text_is_read_once_and_timed_and_a_crawl_is_never_read():
    def frame(second):
        banners = [("Ana Branz", 140, 40)] * (4 <= second < 9) + [("Odo Quill", 140, 42)] * (9 <= second < 13)
        unheard = [("Nobody speaks", 60, 40)] * (22 <= second < 28)
        return frame_with([*banners, *unheard, ("Joao Goncalvim", 200, 1200 - int(61 * second))])

    reader = BarcodeReader()
    screen = read_screen((frame(number / 2) for number in range(60)), [Span(0, 20 * RATE)], reader)
    assert [(o.text, o.span.start / RATE, o.span.end / RATE) for o in screen.overlays] == [
        ("Ana Branz", 4, 8.5),
        ("Odo Quill", 9, 12.5),
    ]
    assert reader.read == ["Ana Branz", "Odo Quill"]
    assert screen.frames_read <= 4


def programme(*parts, more=()):
    """Each part is a voice's ten seconds, with the banner under it if any."""
    turns, overlays = [], list(more)
    for number, (voice, text) in enumerate(parts):
        span = Span.from_seconds(10 * number, 10 * number + 10)
        turns.append(HeardTurn(span=span, voice=ord(voice), speech_s=10, telephone=False))
        overlays += [Overlay(text, Span(span.start + RATE, span.end - 3 * RATE), 0.8, 0.85)] if text else []
    return banners_in(overlays, turns, PEOPLE), {voice for voice, _ in parts}


def verdicts(*programmes):
    """For each name and programme, whose voice it is tied to; in capitals if surely."""
    ties = [Tie(f"p{n}", chr(banner.voice), banner) for n, (banners, _) in enumerate(programmes) for banner in banners]
    heard = {v: {f"p{n}" for n, (_, own) in enumerate(programmes) if v in own} for _, own in programmes for v in own}
    found = {}
    for each in sightings_of(weigh(ties, heard)):
        voice = next(t.person for t in ties if t.recording == each.recording and t.banner.spans[0] == each.spans[0])
        found[each.speaker.split("-")[0], int(each.recording[1])] = voice.upper() if each.sure else voice
    return found


def test_the_presenter_does_not_win_a_name_by_talking_about_somebody_however_often():
    show = programme(("p", f"{ANA}, Presenter"), ("a", None), ("p", JOAO), ("b", MARIO), ("p", MARIO))
    assert verdicts(show, show) == {("ana", 0): "P", ("ana", 1): "P", ("mario", 0): "B", ("mario", 1): "B"}


def test_a_name_under_the_opening_words_may_be_the_presenters_or_the_top_storys():
    show = programme(("p", JOAO), ("a", None), ("p", None), ("b", None))
    assert verdicts(show, show) == {("joao", 0): "p", ("joao", 1): "p"}
    himself = programme(("q", None), ("j", JOAO), ("q", None))
    assert verdicts(show, show, himself) == {("joao", 2): "J"}


def test_a_reporter_with_several_names_is_sure_of_none():
    shows = [programme(("p", None), ("r", name), ("p", None)) for name in (JOAO, JOAO, ANA, ANA)]
    assert set(verdicts(*shows).values()) == {"r"}


def test_a_reporter_who_narrates_two_reports_on_somebody_is_not_taken_for_them():
    def report(banner):
        return programme(("p", None), ("r", banner), ("m", MARIO), ("r", None), ("p", None))

    sure = {("mario", 0): "M", ("mario", 1): "M"}
    assert verdicts(report(JOAO), report(JOAO)) == {("joao", 0): "r", ("joao", 1): "r"} | sure
    own = report(f"{ANA}, Correspondent")
    assert verdicts(own, own) == {("ana", 0): "R", ("ana", 1): "R"} | sure


def test_a_name_that_is_never_read_exactly_may_be_somebody_elses():
    near, exact = (programme(("p", None), ("m", name), ("p", None)) for name in ("Maria Vasquenez", MARIO))
    assert set(verdicts(near, near).values()) == {"m"}
    assert set(verdicts(near, exact).values()) == {"M"}


def test_tickers_story_titles_and_names_over_a_shoulder_do_not_win():
    items = ["Markets fall", "Storm", JOAO, "Rain", "Sport", "Votes", "Snow", "Floods"]
    ticker = [Overlay(text, Span.from_seconds(5 * n, 5 * n + 5), 0.93, 0.97) for n, text in enumerate(items)]
    title, shoulder = (
        Overlay(ANA, Span.from_seconds(20, 40), 0.6, 0.65),
        Overlay(MARIO, Span.from_seconds(12, 18), 0.2, 0.25),
    )
    show = programme(("p", None), ("a", None), ("b", None), ("p", None), more=[*ticker, title, shoulder])
    assert verdicts(show, show) == {("mario", 0): "a", ("mario", 1): "a"}


def test_a_name_on_two_lines():
    lines = [
        Overlay(text, Span.from_seconds(11, 17), top, top + 0.05) for text, top in (("João", 0.7), ("GONÇALVIM", 0.76))
    ]
    assert verdicts(programme(("p", None), ("a", None), ("p", None), more=lines)) == {("joao", 0): "A"}
