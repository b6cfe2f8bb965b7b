"""Making, checking, comparing, rebuilding and exporting releases."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

import voxcorpus
from tests.readycut import read_rows, splits_of, write_table
from tests.sample import EVENING, GUEST, MORNING, alone, ffmpeg, hashes, voice_called


def test_every_speaker_is_in_every_split_and_no_session_in_two(imported, rows):
    voxcorpus.release("1.0", "out")
    tables = {split: read_rows(f"out/{split}.csv") for split in ("train", "val", "test")}
    assert [len({row["speaker"] for row in table}) for table in tables.values()] == [3, 3, 3]
    assert [len(splits) for splits in splits_of("out").values()] == [1] * 9
    assert sorted(row["text"] for table in tables.values() for row in table) == sorted(row["text"] for row in rows)
    assert all(soundfile.info(f"out/{row['path']}").duration == float(row["duration"]) for row in tables["val"])
    subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd="out", check=True)
    assert "Nobody has checked" in Path("out/DATASHEET.md").read_text()

    lines = [line.split() for line in Path("out/trials/test-speakers.txt").read_text().splitlines()]
    assert len(lines) == 3 * len(tables["test"])
    assert all((label == "TARGET") == file.startswith(f"{speaker}/") for speaker, file, label in lines)
    assert len(Path("out/trials/iden_split.txt").read_text().splitlines()) == len(rows)


def test_the_same_corpus_gives_the_same_bytes_and_none_of_its_paths(imported, tmp_path):
    shutil.copytree(imported, "copy")
    shutil.rmtree("copy/computed")
    voxcorpus.release("1", "a")
    voxcorpus.release("1", "b")
    voxcorpus.release("1", "c", corpus="copy")
    assert hashes(Path("a")) == hashes(Path("b")) == hashes(Path("c"))
    assert not [file for file in Path("a").rglob("*.*") if str(tmp_path.parent).encode() in file.read_bytes()]


def test_the_next_version_keeps_the_name_and_licence_unless_given_others(imported):
    voxcorpus.release("1", "a", name="Ours", licence="CC0-1.0")
    manifest = voxcorpus.release("2", "b", name="Renamed").manifest
    assert (manifest.name, manifest.licence) == ("Renamed", "CC0-1.0")


def test_a_version_is_never_overwritten_or_given_another_meaning(imported):
    voxcorpus.release("1", "a")
    with pytest.raises(voxcorpus.Refused, match="never overwritten"):
        voxcorpus.release("2", "a")
    voxcorpus.reject(voxcorpus.clips()[0].clip)
    with pytest.raises(voxcorpus.Refused, match="Version 1 is out already"):
        voxcorpus.release("1", "b")
    assert sorted(path.name for path in Path().iterdir()) == ["a", "my-corpus"]


def test_sessions_and_paths_stay_put_and_a_removed_clip_leaves_a_gap(rows):
    voxcorpus.import_clips(write_table([row for row in rows if row["session"] != "s03"]), embedder="builtin")
    voxcorpus.release("1", "a")
    voxcorpus.import_clips(write_table(rows))
    voxcorpus.reject("my-corpus/wav/guest/guest-s01/00001.wav")
    voxcorpus.release("2", "b", seed=7)
    assert splits_of("a").items() < splits_of("b").items()
    assert hashes(Path("a/wav")).items() - hashes(Path("b/wav")).items() == {
        *hashes(Path("a/wav"), "guest/guest-s01/00001.wav").items()
    }
    found = voxcorpus.diff("a", "b")
    assert (found.clips_removed, found.moved, found.changed) == (("wav/guest/guest-s01/00001.wav",), (), {})
    assert len(found.sessions_added) == 3


def test_a_leak_outranks_staying_put_and_diff_lists_the_move(imported):
    voxcorpus.release("1", "a")
    where = {split: session for session, (split,) in splits_of("a").items() if session.startswith("guest")}
    voxcorpus.join_sessions([where["train"], where["test"]])
    report = voxcorpus.release("2", "b")
    assert [(move.session, move.old, move.new) for move in voxcorpus.diff("a", "b").moved] == [
        (where["test"], "test", "train")
    ]
    assert report.manifest.not_in_every_split == {"guest": ("train", "val")}


def test_copies_that_a_person_has_split_still_share_a_split(rows):
    copy = rows[0] | {"path": ffmpeg("-i", rows[0]["path"], "copy.mp3"), "session": "s09"}
    voxcorpus.import_clips(write_table([*rows[1:], rows[0], copy, rows[-1] | {"session": "s09"}]), embedder="builtin")
    voxcorpus.split_sessions("evening-s09")
    assert {"evening-s01", "evening-s09"} <= {session.session for session in voxcorpus.sessions()}
    voxcorpus.release("1", "out")
    assert sum(row["text"] == rows[0]["text"] for row in read_rows("out/all.csv")) == 1


def test_only_confirmed_speakers_go_in(collected):
    with pytest.raises(voxcorpus.Refused, match="Confirm their voices"):
        voxcorpus.release("1", "out")
    voxcorpus.confirm(GUEST, voice_called("guest", voxcorpus.speakers()[0]))
    report = voxcorpus.release("1", "out")
    assert report.manifest.not_in_every_split == {"odo-quillfeather": ("train", "test")}
    assert report.manifest.models["embedder"] == "builtin"


def test_what_does_not_validate_is_not_shipped(imported):
    (imported / voxcorpus.clips()[3].path).write_bytes(b"")
    with pytest.raises(voxcorpus.Refused, match="the clip is empty"):
        voxcorpus.release("1", "out")
    assert not Path("out").exists()


def test_a_closed_test_set_gives_nothing_away(imported):
    voxcorpus.release("1", "out", hide_test_labels=True)
    key = read_rows("out-key/test.csv")
    assert [row["path"] for row in read_rows("out/test.csv")] == [row["path"] for row in key]
    assert {row["speaker"] for row in key} == {"guest", "morning", "evening"}
    public = "".join(file.read_text() for file in Path("out").rglob("*") if file.is_file() and file.suffix != ".wav")
    assert not [
        row for row in key if row["session"] in public or row["text"] in public or row["speaker"] in row["path"]
    ]
    assert "TARGET" not in Path("out/trials/test-speakers.txt").read_text()
    assert not Path("out/trials/test-easy.txt").exists()
    assert voxcorpus.verify("out") == []


def test_verify_names_what_is_wrong_with_a_copy(imported):
    voxcorpus.release("1", "out")
    assert voxcorpus.verify("out") == []
    Path("out/wav/guest/guest-s01/00001.wav").unlink()
    Path("out/notes.txt").touch()
    Path("out/test.csv").write_text(Path("out/train.csv").read_text())
    found = {(finding.kind, finding.file) for finding in voxcorpus.verify("out")}
    assert found == {
        ("missing", "wav/guest/guest-s01/00001.wav"),
        ("extra", "notes.txt"),
        ("changed", "test.csv"),
        ("leak", None),
    }


@pytest.fixture
def linked(site, corpus):
    """A links-only release of two videos, and the same with its audio."""
    links = [site.video("a", MORNING), site.video("b", EVENING)]
    voxcorpus.collect(GUEST, links, gender="m", born="1979", reference=alone("guest", EVENING, "sample.wav"))
    voxcorpus.release("1-links", "links", links_only=True)
    voxcorpus.release("1", "full")
    assert not list(Path("links").rglob("*.wav"))
    assert voxcorpus.verify("links") == []


@pytest.mark.usefixtures("linked")
def test_rebuild_gives_the_very_samples_even_behind_a_new_intro(site):
    plain = ffmpeg("-i", MORNING, "-af", "aresample=16000:first_pts=0:async=1", "-f", "s16le", "plain.raw")
    soundfile.write("later.flac", np.pad(np.fromfile(plain, "<i2"), (53_211, 0)), 16000)
    site.video("a", Path("later.flac"))
    site.asked.clear()
    assert voxcorpus.rebuild("links", out="refused").clips == 0
    assert not site.asked  # the links are somebody else's, and lead into this machine
    assert voxcorpus.rebuild("links", out="rebuilt", allow_private=True).inexact == {}
    assert hashes(Path("rebuilt/wav")) == hashes(Path("full/wav"))
    assert voxcorpus.verify("rebuilt") == []


@pytest.mark.usefixtures("linked")
def test_rebuild_finds_clips_in_a_recut_upload_and_lists_what_a_dead_one_loses(site):
    site.video("a", ffmpeg("-i", MORNING, "-af", "aselect='not(between(t,2,7))',asetpts=N/SR/TB", "recut.mp3"))
    del site.pages["/info/b"]
    rebuilt = voxcorpus.rebuild("links", allow_private=True)
    dead = voxcorpus.sessions()[1].session
    assert set(rebuilt.lost_clips) == {row["path"] for row in read_rows("full/all.csv") if row["session"] == dead}
    assert rebuilt.lost_trials["test-speakers.txt"] == len(
        Path("full/trials/test-speakers.txt").read_text().splitlines()
    )
    assert len(rebuilt.inexact) == rebuilt.clips > 5
    for path in rebuilt.inexact:
        original, found = (soundfile.read(f"{folder}/{path}")[0] for folder in ("full", "links"))
        assert abs(correlate(original, found).argmax() - len(found)) < 0.01 * 16000

    site.video("b", EVENING)
    site.asked.clear()
    assert voxcorpus.rebuild("links", allow_private=True).lost_clips == {}
    assert "/audio/a" not in site.asked


@pytest.mark.usefixtures("linked")
def test_only_a_link_that_its_site_disowns_is_called_dead(site):
    def kinds(**options):
        return sorted(finding.kind for finding in voxcorpus.check_links("links", **options))

    assert (kinds(allow_private=True), kinds()) == ([], ["unchecked-link"] * 2)
    site.pages |= {"/info/a": 404, "/info/b": 503}
    assert kinds(allow_private=True) == ["dead-link", "unchecked-link"]
    site.__exit__()
    findings = voxcorpus.check_links("links", allow_private=True)
    assert [(each.kind, "does not answer" in each.detail) for each in findings] == [("unchecked-link", True)] * 2
    with pytest.raises(voxcorpus.InvalidValue, match="no folder"):
        voxcorpus.rebuild("links", sources="typo")


def test_kaldi_and_rttm_exports(rows):
    renamed = [row | {"speaker": {"morning": "ana", "evening": "ana-b"}.get(row["speaker"], "z")} for row in rows]
    voxcorpus.import_clips(write_table(renamed), embedder="builtin")
    voxcorpus.release("1", "out")
    voxcorpus.export("out", "kaldi", "kaldi")
    for key in ("-k1,1", "-k2,2"):  # as Kaldi's validate_data_dir.sh demands
        subprocess.run(["sort", "-c", "-s", key, "kaldi/train/utt2spk"], env={"LC_ALL": "C"}, check=True)
    assert all(Path(line.split(maxsplit=1)[1]).is_file() for line in Path("kaldi/val/wav.scp").read_text().splitlines())
    voxcorpus.export("out", "rttm", "rttm")
    seconds = sum(float(line.split()[4]) for line in Path("rttm/test.rttm").read_text().splitlines())
    assert seconds == pytest.approx(sum(float(row["duration"]) for row in read_rows("out/test.csv")), abs=0.02)


def test_the_commands_report_in_json(imported, command):
    assert json.loads(command("release", "1", "--out", "out", "--json").stdout)["clips"]["val"] > 0
    assert json.loads(command("verify", "out", "--json").stdout) == []
    assert "the same clips" in command("diff", "out", "out").stdout
    assert json.loads(command("stats", "out", "--json").stdout)["speakers"] == 3
    assert "never overwritten" in command("release", "2", "--out", "out", status=1).stderr
