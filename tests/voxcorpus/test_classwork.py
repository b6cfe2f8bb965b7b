"""Claiming, submitting and merging."""

import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import pytest

import voxcorpus
from corpus.classwork import archive
from corpus.classwork.claims import add_claim, is_spelling_of, read_claims
from corpus.classwork.merger import Merger
from corpus.store import Store
from schemas.classwork import Claim
from tests.readycut import splits_of
from tests.sample import EVENING, EXCERPT, GUEST, MORNING, alone, hashes, turns, voice_called, voices_in


@pytest.fixture
def claims():
    voxcorpus.init(
        "curator", claims="claims.toml", embedder="builtin", quota_min_minutes=0.5, quota_max_minutes=5, min_sessions=1
    )
    return Path("claims.toml").absolute()


@pytest.fixture
def first(collected, claims):
    """One student's submission of the guest."""
    voxcorpus.claim(GUEST, student="one", claims=claims)
    voxcorpus.confirm(GUEST, voice_called("guest", voxcorpus.speakers()[0]))
    return voxcorpus.submit(student="one", out="first.zip").file


def another(name, who, interview, **options):
    """A second student's submission, of one voice in one interview."""
    voxcorpus.init(name, embedder="builtin", preset="open")
    reference = {} if "labels" in options else {"reference": alone(who, interview, f"{who}.wav")}
    voxcorpus.collect(name, interview, gender="f", born="1990", corpus=name, **reference | options)
    return voxcorpus.submit(student="two", out="second.zip", corpus=name).file


def merge(*files):
    return voxcorpus.merge(files, corpus="curator")


@pytest.mark.parametrize(
    "spelling",
    [
        "JOSE QUILLFEATHER",
        "Quillfeather, José",
        "Jose Quilfeather",
        "J. Quillfeather",
        "José da Silva Quillfeather",
        "Quillfeather",
    ],
)
def test_other_spellings_are_the_same_name(spelling):
    assert is_spelling_of("José Quillfeather", spelling)


@pytest.mark.parametrize("other", ["José Inkwell", "Marta Quillfeather", "Jo"])
def test_other_people_are_not(other):
    assert not is_spelling_of("José Quillfeather", other)


def test_first_come_first_served_with_the_balance_so_far(claims):
    voxcorpus.claim("Mário Inkwell", gender="m", born="1950", student="one", claims=claims)
    with pytest.raises(voxcorpus.Refused, match="claimed by one"):
        voxcorpus.claim("mario inkwell", student="two", different=True)
    with pytest.raises(voxcorpus.Refused, match="--different"):
        voxcorpus.claim("Maria Inkwell", student="two")
    report = voxcorpus.claim("Maria Inkwell", gender="Feminino", student="two", different=True)
    assert [(row.ages, row.f, row.m) for row in report.ages if row.total] == [
        (">=70", 0, 1),
        ("unknown", 1, 0),
        ("total", 1, 1),
    ]
    assert len(voxcorpus.claim("Mario Inkwell", student="one", drop=True).claims) == 1
    assert read_claims(claims).rules.quota_max_minutes == 5


def test_of_students_who_claim_at_once_exactly_one_wins(claims):
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(add_claim, claims, Claim(name=GUEST, student=str(number))) for number in range(8)]
    assert sum(each.exception() is None for each in tries) == len(read_claims(claims).claims) == 1


def test_collect_takes_what_was_claimed_unless_told_otherwise(claims):
    voxcorpus.claim(GUEST, gender="m", born="1979", claims=claims)
    voxcorpus.collect(GUEST, EXCERPT, born="1979-04-12", embedder="builtin")
    assert [(speaker.gender, speaker.born) for speaker in voxcorpus.speakers()] == [("m", "1979-04-12")]


def test_submit_holds_the_work_to_the_curators_rules(collected, claims):
    voxcorpus.init("curator", claims=claims, quota_min_minutes=4)
    voxcorpus.init(preset="open")  # a student's own rules do not count
    report = voxcorpus.submit(claims=claims, anyway=True)
    assert (report.file, sorted(finding.kind for finding in report.findings)) == (
        None,
        ["claim", "quota", "unconfirmed"],
    )
    voxcorpus.claim(GUEST)
    voxcorpus.confirm(GUEST, voice_called("guest", voxcorpus.speakers()[0]))
    assert voxcorpus.submit().file is None
    assert voxcorpus.submit(anyway=True).file.name == "odo-quillfeather.zip"


def test_damaged_audio_stops_only_its_own_speakers_submission(imported):
    clip, other = voxcorpus.clips()[0], voxcorpus.clips()[-1]
    (imported / "recordings" / clip.recording / "audio.flac").write_bytes(b"")
    assert [finding.kind for finding in voxcorpus.submit(clip.speaker).findings] == ["audio"]
    assert voxcorpus.submit(other.speaker).file.exists()


def test_a_merge_gives_the_students_clips_from_its_own_analysis_and_is_harmless_to_repeat(first, collected):
    with zipfile.ZipFile(first) as packed:
        assert not [
            name
            for name in packed.namelist()
            if "computed" in name or str(MORNING.parent).encode() in packed.read(name)
        ]
    assert merge(first).submissions[0].status == "merged"
    assert hashes(Path("curator/wav")) == hashes(collected / "wav")
    before = hashes(Path("curator"))
    assert merge(first).submissions[0].status == "known"
    assert hashes(Path("curator")) == before


def test_a_merge_that_stopped_between_its_two_logs_does_not_collide_with_itself(first):
    with patch.object(Store, "take_in", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        Merger(store := Store(Path("curator")), store.config(), [first], voxcorpus.Watcher()).take_in(first)
    said = store.decisions()
    assert merge(first).submissions[0].speakers == ("odo-quillfeather",)
    assert Store(Path("curator")).decisions() == said != []


def test_a_resubmission_replaces_the_earlier_one_and_the_curators_words_stay(first):
    merge(first)
    voxcorpus.edit_speaker(GUEST, born="1975", corpus="curator")
    voxcorpus.confirm(
        GUEST, next(clip.voice for clip in voxcorpus.clips(status="accepted") if clip.source == str(MORNING))
    )
    voxcorpus.forget(source=EVENING)
    second = voxcorpus.submit(student="one", out="second.zip", anyway=True).file
    assert [each.status for each in merge(second, first).submissions] == ["replaced", "superseded"]
    (standing,) = voxcorpus.speakers(corpus="curator")
    assert (standing.sessions, standing.born) == (1, "1975")


def test_a_recording_that_two_students_used_is_one_session_and_their_conflict_is_reported(first):
    Path("labels.txt").write_text("".join(f"{a}\t{b}\tThe Host\n" for a, b, who in turns(MORNING) if who == "morning"))
    report = merge(first, another("The Host", "morning", MORNING, recorded="2019", labels="labels.txt"))
    assert [(finding.field, finding.detail[:8]) for finding in report.findings if finding.kind == "conflict"] == [
        ("recorded", "one says")
    ]
    for name, who in ((GUEST, "guest"), ("The Host", "morning")):
        assert {v for clip in voxcorpus.clips(name, status="accepted", corpus="curator") for v in voices_in(clip)} == {
            who
        }
    with pytest.raises(voxcorpus.Refused, match="two says 2019"):
        voxcorpus.release("1", "out", corpus="curator")
    voxcorpus.edit_session(MORNING.name, recorded="2021", corpus="curator")
    voxcorpus.release("1", "out", corpus="curator")
    assert sorted(map(sorted, splits_of("out").values())) == [["test"], ["train"]]


def test_two_students_with_one_id_are_kept_apart_and_reported(first):
    report = merge(first, another(GUEST, "evening", EVENING, recorded="2024"))
    assert [f.speakers for f in report.findings if f.kind == "collision"] == [
        ("odo-quillfeather", "odo-quillfeather-2")
    ]
    assert [speaker.gender for speaker in voxcorpus.speakers(corpus="curator")] == ["m", "f"]


def test_a_merge_does_not_bring_back_the_forgotten(first):
    merge(first)
    voxcorpus.forget(GUEST, corpus="curator")
    assert "forgotten" in merge(first).failures[0].detail
    assert not list(Path("curator").glob("recordings/*"))


def test_bad_archives_are_refused_by_name_and_the_rest_go_in(first, monkeypatch, tmp_path):
    def altered(name, change):
        with zipfile.ZipFile(first) as packed, zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as new:
            files = {member: packed.read(member) for member in packed.namelist()}
            for member, data in (files | change(files)).items():
                new.writestr(member, data)
        return name

    def swap_audio(files):
        one, other = (name for name in files if name.endswith(".flac"))
        return {one: files[other]}

    monkeypatch.setattr(archive, "MOST_TEXT_MB", 5)
    meddling = b'{"kind": "speaker", "speaker": "somebody-else", "changes": {"gender": "x"}}\n'
    Path("half.zip").write_bytes(first.read_bytes()[: first.stat().st_size // 2])
    causes = {
        "half.zip": "damaged",
        altered("escape.zip", lambda _: {"../../../escaped": b"x"}): "escapes",
        altered("big.zip", lambda _: {"decisions.jsonl": b" " * 6 * 10**6}): "oversized",
        altered("vectors.zip", lambda _: {"computed/results.json": b"{}"}): "does not write",
        altered("swapped.zip", swap_audio): "is not the audio",
        altered(
            "meddling.zip", lambda files: {"decisions.jsonl": files["decisions.jsonl"] + meddling}
        ): "somebody-else",
        altered("newer.zip", lambda _: {"submission.json": b'{"format": 99}'}): "upgrade",
    }
    report = merge(*causes, first)
    assert [(failure.file.name, causes[failure.file.name] in failure.detail) for failure in report.failures] == [
        (name, True) for name in causes
    ]
    assert voxcorpus.speakers(corpus="curator")[0].clips > 15
    assert not list(tmp_path.parent.rglob("escaped"))


def test_a_class_hands_in_to_one_folder_where_nobody_overwrites_another(first):
    handed_in = voxcorpus.submit(student="one", out="submissions/").file
    assert handed_in == Path("submissions/odo-quillfeather.zip").absolute()
    assert voxcorpus.submit(student="one", out="submissions").file == handed_in
    Path("second.zip").write_bytes(theirs := first.read_bytes())
    with pytest.raises(voxcorpus.Refused, match="one's submission"):
        another("The Host", "morning", MORNING)
    assert Path("second.zip").read_bytes() == theirs


def test_a_folder_is_searched_as_a_course_site_or_a_mac_leaves_it(first):
    (folder := Path("downloads/Ana_123_assignsubmission_file")).mkdir(parents=True)
    shutil.copy(first, folder / "ODO.ZIP")
    (folder / "._ODO.ZIP").write_bytes(b"\0\5\26\7")
    assert archive.submissions_at(folder.parent) == [folder / "ODO.ZIP"]


def test_a_wrong_path_is_explained_and_starts_no_corpus(first):
    shutil.unpack_archive(first, "unpacked")
    for path, cause in {"typo": "no such file", "my-corpus": "no submissions", "unpacked": "unpacked"}.items():
        with pytest.raises(voxcorpus.NotFound, match=cause):
            voxcorpus.merge(path, corpus="new")
    assert not Path("new").exists()
    repacked, missing = merge(shutil.make_archive("again", "zip", ".", "unpacked"), "typo").failures
    assert ("packed again" in repacked.detail, missing.file.name) == (True, "typo")


def test_the_commands(first, command):
    assert "claimed by one" in command("claim", "odo quilfeather", "--student", "two", status=1).stderr
    shutil.copy(MORNING, "not-one.zip")
    done = command("merge", ".", "--corpus", "curator", status=1)
    assert "not-one.zip is refused" in done.stderr
    assert "merged" in done.stdout
