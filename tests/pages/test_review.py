"""The review page, as a person uses it."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import voxcorpus
from tests.browser import tab_to, visit
from tests.readycut import read_rows, write_table
from tests.sample import EVENING, GUEST, MORNING, voice_called

pytestmark = pytest.mark.pages

KEY = "odo-quillfeather"
MARKUP = "<img src=x onerror=alert(1)>"


def press(page, *keys):
    """Returns once the last one's decision is on disk."""
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#saved.done")).to_be_visible()


def asked(page):
    return page.locator(".question").get_attribute("data-clip")


def clip_called(name):
    return next(clip for clip in voxcorpus.clips() if clip.clip == name)


def test_from_an_ambiguous_collection_to_a_release_by_keyboard_alone(corpus, serve, page):
    (standing,) = voxcorpus.collect(GUEST, MORNING, gender="m", born="1979", recorded="2021").speakers
    assert standing.clips == 0
    number = [each.voice for each in standing.candidates].index(voice_called("guest", standing)) + 1
    visit(page, serve().link)
    tab_to(page, "Say who is the guest")
    page.keyboard.press("Enter")
    expect(page.locator(".voice")).to_have_count(len(standing.candidates))
    page.keyboard.press(str(number))
    page.wait_for_function("() => sounds.length")
    tab_to(page, f"Listen to voice {number}")
    press(page, "Tab", "Enter")
    expect(page.get_by_text("voice confirmed")).to_be_visible()

    tab_to(page, "Review the clips")
    page.keyboard.press("Enter")
    rejected = asked(page)
    press(page, "x")
    undone = asked(page)
    press(page, "2")
    assert clip_called(undone).reason == "background"
    press(page, "z")
    assert (asked(page), clip_called(undone).judged) == (undone, False)
    page.keyboard.press("e")
    page.keyboard.press("Control+a")
    page.keyboard.type("a sax, 2 zebras")  # each of which is a key elsewhere
    press(page, "Enter", "a")
    following = clip_called(asked(page))
    page.wait_for_function("seconds => Math.abs(sounds.at(-1).seconds - seconds) < 0.001", arg=following.duration)
    press(page, "w")
    expect(page.get_by_text("Nothing to listen to")).to_be_visible()

    voxcorpus.release("1", "out")
    rows = {row["path"]: row for row in read_rows("out/all.csv")}
    released = {f"{e['recording']}-{e['start']}": rows[e["path"]] for e in read_rows("out/provenance/clips.csv")}
    assert rejected not in released
    assert set(released) == {clip.clip for clip in voxcorpus.clips() if clip.judged} - {rejected}
    assert (released[undone]["text"], released[undone]["text_origin"]) == ("a sax, 2 zebras", "corrected")
    assert voxcorpus.evaluate("wer", "out").wer.words == 4


def test_a_collection_is_started_and_watched_in_the_page(corpus, serve, page, site):
    visit(page, serve().link).get_by_text("Collect somebody").click()
    page.get_by_label("Name").fill(GUEST)
    page.get_by_label("Born").fill("03/04/1979")
    page.get_by_label("Links").fill(site.file("/evening.opus", EVENING.read_bytes()))
    page.get_by_role("button", name="Collect").click()
    expect(page.get_by_text("does not tell the day from the month")).to_be_visible()
    page.get_by_label("Born").fill("1979")
    page.get_by_label("Files").set_input_files([MORNING, *MORNING.parent.glob(f"{MORNING.stem}*.vtt")])
    page.get_by_role("button", name="Collect").click()
    expect(page.get_by_text(f"Collecting {GUEST}")).to_be_visible()
    expect(page.get_by_role("link", name="Say who is the guest")).to_be_visible(timeout=120_000)
    assert [(s.born, s.sessions) for s in voxcorpus.speakers()] == [("1979", 2)]
    assert any("grandmother" in clip.text for clip in voxcorpus.clips())


def test_without_a_corpus_the_pages_invite_until_there_is_one(serve, page):
    link = serve().link
    for view in ("queue", "findings", "sample", "history"):
        expect(visit(page, link, view).get_by_text("Collect somebody")).to_be_visible()
        expect(page.locator("#problem")).to_be_hidden()
    voxcorpus.init(embedder="builtin")
    expect(visit(page, link, "queue").get_by_text("Nothing to listen to")).to_be_visible()


def test_two_tabs_and_a_killed_server_lose_nothing(collected, serve, new_page):
    server = serve()
    first, second = (visit(new_page(), server.link, "queue") for _ in range(2))
    press(second, "s", "s", "s", "x")
    press(first, "a")
    server.kill()
    server.wait()
    late = asked(first)
    first.keyboard.press("1")
    expect(first.locator("#saved")).to_contain_text("Not saved")
    assert sorted(clip.status for clip in voxcorpus.clips() if clip.judged) == ["accepted", "rejected"]
    serve("--port", server.link.split(":")[-1].strip("/"))
    press(first)
    assert clip_called(late).reason == "overlap"
    assert not [finding for finding in voxcorpus.validate() if finding.blocks_release]


def test_the_timeline_drags_splits_joins_and_reassigns(collected, serve, page):
    clip = max(voxcorpus.clips(status="accepted"), key=lambda clip: clip.duration)
    voxcorpus.collect("Host", EVENING if clip.source == str(MORNING) else MORNING)

    def here(speaker=KEY):
        own = (c for c in voxcorpus.clips(speaker) if c.recording == clip.recording and c.span.shared([clip.span]))
        return [(round(c.start - clip.start, 1), round(c.end - clip.end, 1), c.status) for c in own]

    def change(*keys):
        with page.expect_response(re.compile(f"speakers/{KEY}/recordings")):
            press(page, *keys)
        page.wait_for_timeout(100)

    visit(page, serve().link, f"timeline?speaker={KEY}&recording={clip.recording}&at={clip.start}")
    box = page.locator(".track").bounding_box()
    edge = (
        box["x"] + box["width"] / 3 + 80 * clip.duration if clip.end > box["width"] / 80 else box["x"] + 80 * clip.end
    )
    page.mouse.move(edge, box["y"] + 80)
    page.mouse.down()
    page.mouse.move(edge - 40, box["y"] + 80, steps=4)
    page.mouse.up()
    expect(page.get_by_label("End, s")).not_to_have_value(f"{clip.end:.2f}")
    assert here() == [(0, -0.5, "accepted")]
    change(*"." * 21, "s")
    assert [start for start, *_ in here()] == [0, 2.1]
    change("j")
    assert here() == [(0, -0.5, "accepted")]
    page.get_by_role("combobox").select_option("host")
    page.get_by_role("button", name="Reassign").focus()
    change("Enter")
    assert (here(), here("host")) == ([(0, -0.5, "rejected")], [(0, -0.5, "accepted")])
    for _ in range(4):
        change("z")
    assert (here(), here("host")) == ([(0, 0, "accepted")], [])

    page.keyboard.press("p")
    page.wait_for_function(
        "end => (a => a.paused && a.currentTime >= end)(document.querySelector('audio'))", arg=clip.end
    )
    assert page.evaluate("document.querySelector('audio').currentTime") < clip.end + 1


def test_a_curator_settles_findings_and_two_people_check_a_sample(corpus, rows, serve, page):
    for row in rows:
        row["speaker"] = "twin" if row["speaker"] == "guest" and row["session"] == "s03" else row["speaker"]
    voxcorpus.init(preset="open")
    voxcorpus.import_clips(write_table(rows))
    config = corpus / "corpus.toml"  # the built-in embedder has no measured threshold for this
    limits = "cluster=0.3\nmerge=0.6\nlink=0.7\nmaybe=0.3\nclip=0.5\nlead=0.2\nsame_person=0.6"
    config.write_text(f"{config.read_text()}\n[models.thresholds]\n{limits}\n")
    link = serve().link
    case = visit(page, link, "findings").locator("[data-kind=same-person]", has_text="twin")
    expect(case.locator(".side")).to_have_count(2)
    case.get_by_role("button", name="One person").click()
    press(page)
    assert sorted(speaker.id for speaker in voxcorpus.speakers()) == ["evening", "guest", "morning"]

    press(visit(page, link, "sample"), *"aaax")
    page.get_by_label("You").fill("Segunda Pessoa")
    with page.expect_response(re.compile("api/sample")):
        page.keyboard.press("Enter")
    expect(page.get_by_text("You have checked 0 clips")).to_be_visible()
    press(page, *"aaxx")
    page.get_by_text("Show the accuracy").click()
    expect(page.get_by_text("2 of 4 are right")).to_be_visible()
    expect(visit(page, link, "history").get_by_role("row", name="Segunda Pessoa and tester 4 75% 0.50")).to_be_visible()
    assert voxcorpus.release("1", "out").manifest.label_accuracy.sampled == 4


def test_edits_are_checked_text_stays_text_and_every_control_has_a_label(collected, serve, page):
    link, session = serve().link, voxcorpus.sessions()[0]
    details = visit(page, link, f"speaker?speaker={KEY}").get_by_role("form", name="Details")
    details.get_by_label("Born").fill("2015")
    page.keyboard.press("Enter")
    expect(details.get_by_role("alert")).to_contain_text("nobody under 18")
    details.get_by_label("Born").fill("12 April 1980")
    details.get_by_label("Name").fill(MARKUP)
    press(page, "Enter")
    assert [(s.name, s.born) for s in voxcorpus.speakers()] == [(MARKUP, "1980-04-12")]

    own = f"?speaker={KEY}&session={session.session}&recording={session.recordings[0]}&at=14"
    visit(page, link, f"transcript{own}").get_by_role("textbox", name="What is said").first.fill(MARKUP)
    press(page, "Enter", "Enter")
    said = [json.loads(line) for line in Path(collected, "decisions.jsonl").read_text().splitlines()[-2:]]
    assert [(each["text"], each["who"]) for each in said] == [
        (MARKUP, "tester"),
        (voxcorpus.clips()[1].text_auto, "tester"),
    ]

    for view in ("overview", "queue", "speaker", "timeline", "transcript", "findings", "sample", "history", "collect"):
        visit(page, link, view + own)
        assert page.locator("main img").count() == 0
        assert not page.evaluate("""[...document.querySelectorAll("a, button, input, select, textarea")]
            .filter((e) => !(e.ariaLabel || e.labels?.length || e.textContent.trim())).map((e) => e.outerHTML)""")
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360, view
    page.keyboard.press("Tab")
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
