"""Taking in a study's sessions, and releasing them."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

import voxcorpus
from corpus.store import Store
from corpus.study.booth import Booth
from corpus.watcher import Watcher
from tests.lab import ANA, BEN, DAYS, PROMPTS, in_room, reading, start_study, states, write_long_take, write_takes
from tests.readycut import read_rows, write_table
from tests.sample import ffmpeg, hashes


@pytest.fixture(scope="module")
def recorded_once(tmp_path_factory, ready_cut_once, _own_environment):
    folder = tmp_path_factory.mktemp("study")
    start_study(ready_cut_once, corpus := folder / "corpus")
    for time, day in enumerate(DAYS[:3]):
        for name, voice in ((ANA, "morning"), (BEN, "guest")):
            takes = write_takes(
                reading(ready_cut_once, voice, time), folder / f"{name} {time}", f"{name} s{{:03d}}.wav"
            )
            added = voxcorpus.study_add(name, takes, date=day, equipment=f"{name}'s phone", room="B12", corpus=corpus)
            assert (added.clips, added.number) == (PROMPTS, time + 1)
    return corpus


@pytest.fixture
def recorded(recorded_once, tmp_path):
    """Both have read the first three of four sessions."""
    return Path(shutil.copytree(recorded_once, tmp_path / "my-corpus"))


def kinds(added):
    return {finding.kind for finding in added.findings}


def test_prompts_and_recorded_days_are_frozen(recorded):
    Path("text.txt").write_text("Something else.")
    with pytest.raises(voxcorpus.Refused, match="frozen"):
        voxcorpus.study_prompts("text.txt", as_is=True)
    with pytest.raises(voxcorpus.Refused, match="session 2"):
        voxcorpus.study_plan(intervals="2w,1m,6m")
    assert len(voxcorpus.study_plan(intervals="1w,1m,5m,1y")) == 5


def test_reading_again_is_no_duplicate_but_the_same_audio_is(recorded, recorded_once):
    assert [(s.clips, s.date) for s in voxcorpus.sessions(BEN)] == [(PROMPTS, day) for day in DAYS[:3]]
    assert voxcorpus.validate() == []
    assert not [finding for finding in voxcorpus.audit() if finding.kind in ("duplicate", "same-occasion")]
    before, first = hashes(recorded, "*.jsonl"), recorded_once.parent / f"{BEN} 0"
    assert voxcorpus.study_add(BEN, first, date=DAYS[0]).clips == 0
    encoded = ffmpeg("-i", first / f"{BEN} s002.wav", "-af", "volume=0.5", "s002.mp3")
    assert "copy" in kinds(voxcorpus.study_add(BEN, encoded, date=DAYS[3]))
    assert hashes(recorded, "*.jsonl") == before


def test_a_skip_and_a_repeat_in_a_long_take_shift_nothing(recorded, rows):
    takes, again = reading(rows, "guest", 4), reading(rows, "guest", 5)
    path = write_long_take([takes[0], takes[2], takes[3], again[3], takes[4]], "all.wav")
    added = voxcorpus.study_add(BEN, path, date=DAYS[3])
    assert (added.missing, kinds(added)) == (("s002",), {"skipped", "repeated"})
    clips = [clip for clip in voxcorpus.clips(BEN, status="accepted") if clip.session == added.session]
    assert [clip.prompt for clip in clips] == ["s001", "s003", "s004", "s005"]
    for clip, samples in zip(clips, [takes[0], takes[2], again[3], takes[4]], strict=True):
        heard = soundfile.read(recorded / clip.path)[0]
        assert np.correlate(heard, samples[4000:12000]).max() == pytest.approx(
            0.5 * samples[4000:12000] @ samples[4000:12000], rel=0.01
        )
    assert states(DAYS[3])[BEN][3] == "incomplete"

    voxcorpus.study_add(BEN, write_takes(takes[1:2], "late", "s002.flac"), date=DAYS[3])
    assert states(DAYS[3])[BEN][3] == "done"


def test_files_numbered_by_a_recorder_are_matched_by_ear(recorded, rows):
    takes = reading(rows, "guest", 4)
    added = voxcorpus.study_add(BEN, write_takes(takes[:1] + takes[2:], "zoom", "ZOOM{}.WAV"), date=DAYS[3])
    assert (added.clips, added.missing) == (4, ("s002",))


def test_a_prompt_has_one_clip_however_often_it_is_read(recorded, rows):
    takes = write_takes(reading(rows, "guest", 6)[:2], "again")
    with pytest.raises(voxcorpus.Refused, match="s001, s002 already"):
        voxcorpus.study_add(BEN, takes, date=DAYS[2])
    session = voxcorpus.study_add(BEN, takes, date=DAYS[2], replace=True).session
    clips = [clip for clip in voxcorpus.clips(BEN) if clip.session == session]
    assert sorted(clip.prompt for clip in clips if clip.path) == [f"s00{n}" for n in range(1, 6)]
    assert [clip.reason for clip in clips if not clip.path] == ["retaken"] * 2


@pytest.mark.parametrize(
    ("change", "expected"),
    [({}, set()), ({"gain": 0.15}, {"level"}), ({"noise": 5e-3}, {"noise-floor"}), ({"rate": 8000}, {"bandwidth"})],
)
def test_a_change_of_conditions_is_warned_of(recorded, rows, change, expected):
    rate = change.get("rate", 16000)
    takes = [soxr.resample(soxr.resample(take, 16000, rate), rate, 16000) for take in reading(rows, "guest", 3)]
    folder = write_takes(takes, "takes", **{key: value for key, value in change.items() if key != "rate"})
    assert kinds(voxcorpus.study_add(BEN, folder, date=DAYS[3])) - {"wrong-speaker"} == expected
    last = voxcorpus.study_status().participants[1].sessions[3]
    assert (last.equipment, last.room) == (f"{BEN}'s phone", "B12")


def test_another_voice_stays_pending_until_somebody_listens(recorded, rows):
    added = voxcorpus.study_add(ANA, write_takes(reading(rows, "guest", 4), "takes"), date=DAYS[3], room="B13")
    assert {"wrong-speaker", "room"} <= kinds(added)
    assert len(voxcorpus.clips(ANA, status="pending")) == PROMPTS
    voxcorpus.accept(added.session)
    assert states(DAYS[3])[ANA][3] == "done"


def test_status_says_whom_to_call(recorded, rows, command):
    assert states("2024-12-01") == {name: ["done", "done", "done", "missed"] for name in (ANA, BEN)}
    assert not voxcorpus.study_status("2024-06-24").calls  # the window opens on 1 July
    assert [call.contact for call in voxcorpus.study_status("2024-06-25").calls] == ["555 0100", None]
    added = voxcorpus.study_add(BEN, write_takes(reading(rows, "guest", 3), "takes"), date="2024-06-20")
    assert (added.number, kinds(added)) == (4, {"outside-window"})
    shown = " ".join(command("study", "status", "--on", "2024-08-01").stdout.split())
    assert f"+ + + ! {ANA}" in shown
    assert f"+ + + o {BEN}" in shown
    assert "1 f, 1 m" in shown


@pytest.mark.parametrize("options", [{}, {"layout": "sessions"}, {"layout": "sessions", "hide_test_labels": True}])
def test_a_release_names_nobody(recorded, rows, options):
    visitor = [row | {"speaker": "Wilhelmina Oakenshield", "born": "1971-07-23"} for row in rows[:2]]
    table = [{key: row[key] for key in ("path", "speaker", "gender", "born")} | {"date": DAYS[0]} for row in visitor]
    voxcorpus.import_clips(write_table(table, "Oakenshield.csv"))
    with pytest.raises(voxcorpus.Refused, match="consent: Wilhelmina"):
        voxcorpus.release("1", "out/release", **options)
    voxcorpus.edit_speaker("Wilhelmina Oakenshield", consent="signed")
    voxcorpus.init(preset="open")
    voxcorpus.release("1", "out/release", **options)
    voxcorpus.export("out/release", "lhotse", "out/lhotse")
    voxcorpus.export("out/release", "huggingface", "out/hf")
    assert voxcorpus.verify("out/release") == []
    secrets = [
        *ANA.split(),
        *BEN.split(),
        "Orsola",
        "Wilhelmina",
        "Oakenshield",
        "1990-01",
        "2010-05",
        "1971-",
        "555 01",
    ]
    for path in filter(Path.is_file, Path("out").rglob("*")):
        held = (str(path).encode() + path.read_bytes()).lower()
        assert not [secret for secret in secrets if secret.lower().encode() in held], path
    # Her birthday lies between her first two sessions.
    assert {row["age"] for row in read_rows("out/release/all.csv") if row["gender"] == "f"} == {"33", "52"}


def test_the_sessions_layout_is_in_order_of_time_and_stays_so(recorded, rows):
    voxcorpus.release("1", "one", layout="sessions")
    voxcorpus.study_add(BEN, write_takes(reading(rows, "guest", 3), "takes"), date=DAYS[3])
    voxcorpus.release("2", "two", layout="sessions")
    ben = voxcorpus.sessions(BEN)[0].speaker
    assert [folder.name[:10] for folder in sorted(Path("two/wav", ben).iterdir())] == list(DAYS)
    listed = [(r["visit"], r["days"], r["split"]) for r in read_rows("two/sessions.csv") if r["speaker"] == ben]
    assert listed == [("1", "0", "train"), ("2", "7", "val"), ("3", "37", "test"), ("4", "220", "test")]
    assert hashes(Path("one"), "wav*/**/*").items() < hashes(Path("two"), "wav*/**/*").items()
    row = read_rows("two/test.csv")[1]
    wide, narrow = (soundfile.info(Path("two", row["path"].replace("wav", top, 1))) for top in ("wav", "wav8k"))
    assert (row["prompt"], narrow.samplerate, narrow.subtype) == ("s002", 8000, "PCM_16")
    assert narrow.duration == pytest.approx(wide.duration, abs=1e-3)

    found = voxcorpus.evaluate("aging", "two", embedder="builtin", cache="cache", mixtures=8)
    assert [system.name for system in found.aging.systems] == ["builtin", "gmm-ubm"]
    assert len(found.aging.systems[0].matrix) == 15  # nobody else has a fourth session to be an impostor in
    assert found.aging.systems[0].drift is None
    assert "same session" in found.report.read_text()


def test_any_dated_corpus_has_the_layout_and_says_what_is_only_an_upload_date(corpus, rows):
    for row in rows:
        year = {"s01": "2020", "s02": "2012-05", "s03": "2016-02-03"}[row["session"]]
        row |= {"date": "" if row["speaker"] == "evening" else year, "date_origin": "upload"}
    voxcorpus.import_clips(write_table(rows))
    notes = " ".join(voxcorpus.release("1", "out", layout="sessions").notes)
    assert "6 sessions have only an upload date" in notes
    assert "3 sessions have no date" in notes
    assert [(r["session"], r["split"]) for r in read_rows("out/sessions.csv")][:3] == [
        ("guest-s02", "train"),
        ("guest-s03", "val"),
        ("guest-s01", "test"),
    ]


def test_finishing_again_after_a_kill_keeps_the_session(recorded, rows):
    booth = Booth(Store(recorded), BEN, 4)
    booth.begin("a microphone", "a room")
    assert booth.keep("s001", in_room(0.5 * reading(rows, "guest", 3)[0]).astype("<f4").tobytes(), 16000) is None
    shutil.copytree(recorded / "takes", "takes")
    session = booth.finish(Watcher()).session
    shutil.copytree("takes", recorded / "takes", dirs_exist_ok=True)  # as if it was killed before it deleted them
    booth.finish(Watcher())
    assert [clip.status for clip in voxcorpus.clips(BEN) if clip.session == session] == ["accepted"]


def test_withdrawing_leaves_nothing_even_of_an_unfinished_session(recorded, rows):
    voxcorpus.release("1", "out", layout="sessions")
    booth, key = Booth(Store(recorded), BEN, 4), voxcorpus.sessions(BEN)[0].speaker
    booth.begin("a microphone", "a room")
    take = np.pad(0.5 * reading(rows, "guest", 3)[0], 8000) + np.float32(1e-4) * np.random.default_rng(
        0
    ).standard_normal(1, np.float32)
    assert booth.keep("s001", take.tobytes(), 16000) is None
    assert "those of 1" in voxcorpus.forget(BEN).out_of_reach[0]
    with pytest.raises(voxcorpus.NotFound):
        booth.keep("s002", take.tobytes(), 16000)
    for path in recorded.rglob("*"):
        held = str(path).encode() + (path.read_bytes() if path.is_file() else b"")
        assert not [secret for secret in (key, "Quaglia", "2010-05") if secret.encode() in held], path
    assert list(states(DAYS[3])) == [ANA]
