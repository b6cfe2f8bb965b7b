"""Tracking, searching, correcting and harvesting, on the synthetic interviews."""

import json
import shutil
from pathlib import Path

import pytest
import soundfile
from filelock import FileLock

import voxcorpus
from annotations import quality
from annotations.analysis import Analyser
from benchmarks.programmes import by_telephone
from benchmarks.speech import read
from corpus.archive.catalogue import programmes_at, read_people
from corpus.archive.programmes import analyse_programme
from corpus.store import Store
from schemas.span import RATE, Span, support
from tests.broadcasts import BarcodeReader, newscast, tracked, whose
from tests.readycut import write_table
from tests.sample import EVENING, GUEST, MORNING, alone, ffmpeg, turns

HOST = "Eve Ning"


@pytest.fixture(scope="module")
def tracked_once(tmp_path_factory, _own_environment):
    return tracked(tmp_path_factory.mktemp("tracked"))


@pytest.fixture
def archive(tracked_once, tmp_path):
    return Path(shutil.copytree(tracked_once, tmp_path / "my-corpus"))


@pytest.fixture
def deaf(monkeypatch):
    monkeypatch.setattr(Analyser, "analyse", lambda *_, **__: pytest.fail("a programme was heard again"))


def evening_host():
    return next(hit for hit in voxcorpus.timeline("evening-20241002").turns if whose(hit) == "evening")


def test_the_guests_turns_are_found_with_channel_and_date_and_the_hosts_stay_unknown(archive):
    hits = voxcorpus.search("odo QUILLFÉATHER")
    assert {whose(hit) for hit in hits} == {"guest"}
    assert list(dict.fromkeys((h.channel, h.date) for h in hits)) == [
        ("TV Two", "2024-10-02"),
        ("Radio One", "2021-03-08"),
    ]
    found = support((Span.from_seconds(hit.start, hit.end) for hit in hits if hit.channel == "TV Two"), bridge=RATE)
    truth = [time for start, end, who in turns(EVENING) if who == "guest" for time in (start, end)]
    assert [time / RATE for span in found for time in span] == pytest.approx(truth, abs=0.8)
    assert len({hit.recording for hit in voxcorpus.search(hits[0].voice)}) == 2  # linked, whether named or not
    unknown = [{whose(hit) for hit in voxcorpus.search(voice.id)} for voice in voxcorpus.unknown_voices()]
    assert sorted(map(sorted, unknown)) == [["evening"], ["morning"]]


def test_searching_by_words_company_and_sample(archive):
    (hit,) = voxcorpus.search(f"{GUEST} talking about SHEPHERDS noise")
    assert hit.start < hit.at < hit.end
    assert "The shepherds had complained" in hit.text
    assert not voxcorpus.search(GUEST, about="foghorn")  # the host's word
    assert [whose(hit) for hit in voxcorpus.search(about="fogh*")] == ["evening"]
    assert not voxcorpus.search(GUEST, about='"noise shepherds"')
    assert not voxcorpus.search(GUEST, about="shepherds OR text: NEAR( '; DROP TABLE turns")
    assert {hit.channel for hit in voxcorpus.search(f"Odo with {evening_host().voice}")} == {"TV Two"}
    assert {hit.channel for hit in voxcorpus.search("quill", channel="radio one")} == {"Radio One"}
    like = voxcorpus.search(sample=alone("evening", EVENING, "host.wav"))
    assert [whose(hit) for hit in like] == ["evening"] * 6
    with pytest.raises(voxcorpus.NotFound, match="Did you mean Odo Quillfeather"):
        voxcorpus.search("Otto Quilfeather")


def test_the_threshold_moves_for_one_search_or_for_good(archive, deaf):
    weakest = min(hit.confidence for hit in voxcorpus.search(GUEST))
    assert len(voxcorpus.search(GUEST, threshold=weakest + 0.001)) < len(voxcorpus.search(GUEST, threshold=weakest))
    assert voxcorpus.track(threshold=1).archive.named_s == 0 == len(voxcorpus.search(GUEST))
    assert voxcorpus.track(threshold=0.5, min_speech_s=600).archive.too_short == 1
    with pytest.raises(voxcorpus.InvalidValue, match="threshold"):
        voxcorpus.search(GUEST, threshold=90)


def test_a_new_speaker_is_found_with_no_programmes_audio_left(archive):
    for programme in voxcorpus.programmes():
        (archive / "recordings" / programme.recording / "audio.flac").unlink()
    voxcorpus.collect(HOST, sample := alone("evening", EVENING, "host.wav"), reference=sample)
    assert [whose(hit) for hit in voxcorpus.search(HOST)] == ["evening"] * 6
    assert voxcorpus.search(f"{GUEST} with {HOST}") == voxcorpus.search(GUEST, channel="TV Two") != []


def test_forgetting_takes_turns_words_and_vectors_out_of_the_archive_without_hearing_it(archive, deaf):
    report = voxcorpus.forget(GUEST)
    assert sum("for the archive" in place for place in report.out_of_reach) == 2
    left = [hit for programme in voxcorpus.programmes() for hit in voxcorpus.timeline(programme.recording).turns]
    assert {whose(hit) for hit in left} == {"morning", "evening"}
    stored = b"".join(path.read_bytes() for path in archive.glob("computed/**/*") if path.is_file()).lower()
    assert b"foghorn" in stored
    assert b"shepherds" not in stored
    assert b"quillfeather" not in stored
    with pytest.raises(voxcorpus.Refused, match="forgotten"):
        voxcorpus.name_voice(left[0].turn, GUEST)


def test_a_forgotten_programme_goes_and_stays_out(archive, tracked_once):
    (key,) = voxcorpus.forget(source="evening-20241002.mp4").recordings
    assert not (archive / "recordings" / key).exists()
    assert "forgotten" in voxcorpus.track(tracked_once.with_name("media")).failures[0].detail
    assert {hit.channel for hit in voxcorpus.search(GUEST)} == {"Radio One"}


def test_names_and_marks_outrank_the_machine_and_outlive_the_index(archive, monkeypatch):
    named = voxcorpus.name_voice(evening_host().turn, HOST)
    assert [(whose(hit), hit.confirmed) for hit in named] == [("evening", True)] + [("evening", False)] * 5
    first, second, *rest = voxcorpus.search(GUEST)
    assert voxcorpus.mark_turn(first.turn, right=True).confidence == 1
    assert voxcorpus.mark_turn(second.turn, right=False).speaker is None
    before = voxcorpus.search(GUEST) + named
    assert [hit.turn for hit in before[: -len(named)]] == [hit.turn for hit in (first, *rest)]
    shutil.rmtree(archive / "computed" / "archive")
    assert [hit.turn for hit in voxcorpus.search(GUEST) + voxcorpus.search(HOST)] == [hit.turn for hit in before]

    report = voxcorpus.archive_report()
    assert [(lamb.name, lamb.errors) for lamb in report.lambs] == [(GUEST, 1)]
    assert [wolf.others for wolf in report.wolves] == [("odo-quillfeather",)]
    monkeypatch.setenv("VOXCORPUS_USER", "another")
    assert voxcorpus.mark_turn(first.turn, right=False).speaker is None  # disputed


def test_only_a_confirmed_turn_joins_the_corpus_and_it_leaves_again_if_wrong(archive):
    hit, before = voxcorpus.search(GUEST)[1], voxcorpus.clips(status="accepted")
    with pytest.raises(voxcorpus.Refused, match="mark it right first"):
        voxcorpus.join_turn(hit.turn)
    voxcorpus.mark_turn(hit.turn, right=True)
    count = voxcorpus.join_turn(hit.turn)
    new = [clip for clip in voxcorpus.clips() if clip.recording == hit.recording]
    assert len(new) == count > 1
    assert all(hit.start <= clip.start and clip.end <= hit.end and (archive / clip.path).exists() for clip in new)
    assert voxcorpus.sessions(GUEST)[-1].date == "2024-10-02"
    voxcorpus.mark_turn(hit.turn, right=False)
    assert voxcorpus.clips(status="accepted") == before
    voxcorpus.mark_turn(hit.turn, right=True)
    assert len(voxcorpus.clips(status="accepted")) == len(before) + count


def test_the_reports_count_the_dictionary_and_the_channels(archive, command):
    clips, report = voxcorpus.clips(status="accepted"), voxcorpus.archive_report()
    assert (report.speakers, report.total.sessions, report.total.segments) == (1, 1, len(clips))
    assert report.per_speaker.seconds == pytest.approx(sum(clip.duration for clip in clips), abs=0.1)
    assert [(row.channel, row.speakers, row.identified) for row in report.channels] == [
        ("Radio One", 2, 1),
        ("TV Two", 2, 1),
    ]
    assert report.by_channels == {1: 0, 2: 1}
    assert "Radio One" in command("archive", "report").stdout
    hits = json.loads(command("search", "Odo", "about", "grandmother", "--json").stdout)
    assert [(hit["speaker"], Path(hit["source"]).name) for hit in hits] == [
        ("odo-quillfeather", "morning-2021-03-08.opus")
    ]


def test_a_run_goes_on_past_a_bad_file_and_hears_nothing_twice(archive, tracked_once, request):
    key = voxcorpus.programmes()[0].recording
    for path in [*archive.glob(f"computed/{key}/soundtrack-*"), *archive.glob("computed/archive/*")]:
        path.write_bytes(b"damaged")
    analyse_programme(archive, Store(archive).config(), key)
    request.getfixturevalue("deaf")
    Path("broken.mp4").write_text("not a video")
    report = voxcorpus.track(["broken.mp4", tracked_once.with_name("media") / "TV Two"], channel="Three")
    assert [arrival.status for arrival in report.sources] == ["failed", "known"]
    assert {hit.channel for hit in voxcorpus.search(GUEST)} == {"Three", "Radio One"}


def test_a_link_gives_its_channel_date_and_captions(archive, site):
    part = ffmpeg("-i", EVENING, "-t", 23, "evening.opus")
    link = site.video("a", part, captions=EVENING.with_suffix(".en.srt"))
    assert not voxcorpus.track(site.playlist("all", [link]), video=False).failures
    (hit,) = voxcorpus.search(GUEST, about="sentence", channel="channel-a")
    assert (hit.source, hit.date) == (link, "2022-05-06")
    asked = len(site.asked)
    assert voxcorpus.track(link, video=False).sources[0].status == "known"
    assert len(site.asked) == asked


def test_telephone_speech_is_marked_and_makes_no_model_and_no_link(archive):
    for who, interview in (("morning", MORNING), ("evening", EVENING)):
        samples = by_telephone(read(alone(who, interview, f"{who}.wav")))
        soundfile.write(f"{who}-call.wav", samples[: 12 * 16000], 16000)
        soundfile.write(f"{who}-clip.wav", samples[12 * 16000 :], 16000)
    Path("clips.csv").write_text("path,speaker\nmorning-clip.wav,caller\n")
    voxcorpus.import_clips("clips.csv")
    assert voxcorpus.speakers()[-1].accepted_s > 20
    assert voxcorpus.track(["morning-call.wav", "evening-call.wav"]).archive.speakers == 1
    first, second = (voxcorpus.timeline(f"{who}-call.wav").turns for who in ("morning", "evening"))
    assert {(hit.telephone, hit.speaker) for hit in first + second} == {(True, None)}
    assert not {hit.voice for hit in first} & {hit.voice for hit in second}
    assert not any(hit.telephone for hit in voxcorpus.search(sample="morning-clip.wav", threshold=0.05))


def test_imports_are_only_spot_checked_for_telephone_speech_and_not_under_the_lock(corpus, rows, monkeypatch):
    voxcorpus.import_clips(write_table([{"path": row["path"], "speaker": "all", "session": "one"} for row in rows]))
    checked = []

    def is_telephone(samples):
        with FileLock(corpus / ".lock", timeout=0):
            checked.append(len(samples))
        return False

    monkeypatch.setattr(quality, "is_telephone", is_telephone)
    assert voxcorpus.archive_report().total.segments == len(rows) > len(checked) > 0


def test_a_speaker_with_somebody_elses_session_is_a_goat(corpus, rows):
    table = [{key: row[key] for key in ("path", "speaker", "session")} for row in rows]
    for row in table:
        if (row["speaker"], row["session"]) == ("evening", "s03"):
            row |= {"speaker": "guest", "session": "s04"}
    voxcorpus.import_clips(write_table(table))
    voxcorpus.track(min_speech_s=5, threshold=0.5)
    report = voxcorpus.archive_report()
    assert [(goat.id, goat.errors, goat.trials) for goat in report.goats] == [("guest", 1, 4)]
    assert ("guest", ("evening",)) in [(wolf.id, wolf.others) for wolf in report.wolves]


def test_a_name_seen_once_is_pending_and_twice_accepted_and_the_presenters_subject_is_not(corpus, site, request):
    Path("people.csv").write_text(f"Name;Sex;Born\n{GUEST};m;1979\n{HOST};f;\nZoé Absent;f;\nNever Shown;;\n")
    morning = newscast(MORNING, [(14, 20, "ODO QUILLFEATHER"), (25, 31, "Zoe Absent")], "morning-2021-03-08.mkv")
    evening = newscast(
        EVENING, [(2, 8, "Eve Ning, Host"), (24, 30, "Zoe Absent"), (33, 39, "Odo Quilfeather, MP")], "evening.mkv"
    )
    report = voxcorpus.harvest(morning, people="people.csv", reader=(reader := BarcodeReader()))
    assert {(clip.status, whose(clip)) for clip in voxcorpus.clips(GUEST) if clip.status != "rejected"} == {
        ("pending", "guest")
    }
    assert report.unseen == 2
    assert report.refused == ("Zoé Absent in morning-2021-03-08: the presenter is talking about them",)

    report = voxcorpus.harvest([morning, evening], people="people.csv", reader=reader)
    assert len(reader.read) == 5  # nothing twice
    accepted = voxcorpus.clips(status="accepted")
    assert {(clip.speaker, whose(clip)) for clip in accepted} == {("odo-quillfeather", "guest")}
    guest = next(standing for standing in report.speakers if standing.name == GUEST)
    assert (guest.basis, guest.sessions, guest.gender, guest.confirmed) == ("screen", 2, "m", False)
    assert report.seldom == (HOST, "Zoé Absent")
    assert {Path(hit.source) for hit in voxcorpus.search(GUEST)} == {morning, evening}

    site.playlist(
        "search", [site.video("z", ffmpeg("-i", EVENING, "-t", 12, "-af", "atempo=1.2", "z.opus"))], duration=[900]
    )
    found = voxcorpus.harvest(people="people.csv", reader=reader, search=True)
    assert [(each.source, each.status) for each in found.sources] == [(f"{site.url}/watch?v=z", "new")] * 2

    request.getfixturevalue("deaf")
    voxcorpus.forget(GUEST)
    assert {whose(clip) for clip in voxcorpus.clips(HOST) if clip.source == str(evening)} == {"evening"}
    assert GUEST not in [each.name for each in voxcorpus.harvest(people="people.csv", reader=reader).speakers]
    assert not any(b"uil" in path.read_bytes().lower() for path in corpus.glob("computed/*/screen-*"))


def test_harvest_says_what_it_lacks_and_takes_the_picture_when_it_comes(corpus):
    with pytest.raises(voxcorpus.InvalidValue, match="--people"):
        voxcorpus.harvest(MORNING)
    Path("people.txt").write_text(GUEST)
    radio = ffmpeg("-i", MORNING, "-t", 5, "radio.wav")
    assert "no picture" in voxcorpus.harvest(radio, people="people.txt", reader=BarcodeReader()).failures[0].detail
    video = ffmpeg("-i", radio, "-f", "lavfi", "-i", "color=s=64x36:r=2:d=5", "-c:a", "copy", "-c:v", "png", "tv.mkv")
    (arrival,) = voxcorpus.harvest(video, people="people.txt", reader=BarcodeReader()).sources
    assert arrival.status == "known"


@pytest.mark.parametrize(
    "text", ["João Gonçalvim\r\n\r\nAna Brânz\r\n", "Our list\nNome;Sexo\nJoão Gonçalvim;m\n;\nAna Brânz;f\n"]
)
def test_lists_of_people_as_they_are_saved(text):
    Path("people.csv").write_bytes(text.encode("cp1252"))
    assert [person.name for person in read_people(Path("people.csv"))] == ["João Gonçalvim", "Ana Brânz"]


def test_a_table_gives_each_programme_its_channel_and_date():
    Path("list.csv").write_text("File;Channel;Date\na.mp4;One;21/03/2014\nb.mp4;;02/03/2014\n")
    found = programmes_at(["list.csv"], channel="Two", date=None)
    assert [(s.occasion.channel, s.occasion.recorded) for s in found] == [("One", "2014-03-21"), ("Two", "2014-03-02")]
