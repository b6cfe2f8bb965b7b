"""Baselines on releases."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import voxcorpus
from benchmarks import baselines
from corpus.baselines.metrics import Curve
from tests.readycut import read_rows, write_table
from tests.sample import hashes

OPTIONS = {"embedder": "builtin", "cache": "cache"}


@pytest.fixture
def release(imported):
    voxcorpus.release("1", "out", name="<b>Ours</b>")
    return Path("out")


def own_vectors(rows, noise=0.0):
    rng, people = np.random.default_rng(0), ["evening", "guest", "morning"]
    return {row["path"]: np.eye(3)[people.index(row["speaker"])] + rng.normal(0, noise, 3) for row in rows}


def test_all_gives_one_page_that_needs_nothing_and_leaves_the_release_alone(release):
    before = hashes(release)
    found = voxcorpus.evaluate("all", release, **OPTIONS)
    assert hashes(release) == before
    assert (found.verification.eer, found.identification.accuracy) == (0, 100)
    assert {system.embedder for system in found.verification.systems} == {"builtin", "ivector", "gmm-ubm"}
    assert list(found.skipped) == ["age", "wer"]
    page = Path("out-report/report.html").read_text()
    assert "<b>Ours" not in page
    assert [link[:5] for link in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:"]
    assert json.loads(Path("out-report/report.json").read_text())["verification"]["eer"] == 0
    with pytest.raises(voxcorpus.InvalidValue, match="inside the release"):
        voxcorpus.evaluate("all", release, out=release / "report")


def test_the_headline_is_the_cosine_with_each_speakers_mean(release):
    vectors = own_vectors(read_rows("out/all.csv"), noise=0.8)
    np.savez("own.npz", **vectors)
    unit = {path: vector / np.linalg.norm(vector) for path, vector in vectors.items()}
    scores, labels = [], []
    for speaker, file, label in map(str.split, Path("out/trials/test-speakers.txt").read_text().splitlines()):
        mean = np.mean([unit[row["path"]] for row in read_rows("out/train.csv") if row["speaker"] == speaker], axis=0)
        scores.append(mean @ unit[f"wav/{file}"] / np.linalg.norm(mean))
        labels.append(label == "TARGET")
    expected = Curve(np.array(scores), np.array(labels)).eer()
    assert expected > 0
    Path("own.txt").write_text(
        "".join(f"{path[4:-4].replace('/', '+')} [ {' '.join(map(str, v))} ]\n" for path, v in vectors.items())
    )
    for options in ({"vectors": "own.npz"}, {"vectors": "own.txt", "trials": "test-speakers"}):
        assert voxcorpus.evaluate("verification", release, **options).verification.eer == pytest.approx(expected)


def test_a_corpus_fills_the_cache_with_the_vectors_that_listening_would_give(release, imported):
    listened = voxcorpus.evaluate("verification", release, embedder="builtin", cache="one").verification
    for path in release.rglob("*.wav"):
        path.write_bytes(b"")
    assert (
        voxcorpus.evaluate("verification", release, embedder="builtin", cache="two", corpus=imported).verification
        == listened
    )
    with pytest.raises(voxcorpus.UnreadableFile, match="has been changed"):
        voxcorpus.evaluate("verification", release, embedder="builtin", cache="two", corpus=imported, crop_s=1)


def test_a_closed_test_set_is_scored_and_graded_with_its_key(imported):
    voxcorpus.release("1", "out", hide_test_labels=True)
    key = read_rows("out-key/test.csv")
    assert "val clip" in voxcorpus.evaluate("verification", "out", **OPTIONS).verification.protocol
    assert voxcorpus.evaluate("identification", "out", key="out-key", **OPTIONS).identification.tests == len(key)

    Path("scores.txt").write_text(
        "".join(f"{line} 0.5\n" for line in Path("out/trials/test-speakers.txt").read_text().splitlines())
    )
    assert voxcorpus.score("scores.txt", "out-key").eer == 50
    Path("answers.txt").write_text("".join(f"{Path(row['path']).name} guest\n" for row in key))
    assert voxcorpus.grade("answers.txt", "out-key").right == sum(row["speaker"] == "guest" for row in key)
    with pytest.raises(voxcorpus.InvalidValue, match="has no speaker for"):
        voxcorpus.grade(write_table(key[1:]), "out-key")


def test_word_errors_are_only_against_corrected_text(collected):
    voxcorpus.confirm("Odo Quillfeather", voxcorpus.speakers()[0].candidates[0].voice)
    voxcorpus.release("1", "a")
    with pytest.raises(voxcorpus.Unsupported, match="corrected text"):
        voxcorpus.evaluate("wer", "a")
    clip = voxcorpus.clips(status="accepted")[0]
    first, *rest = clip.text.split()
    assert voxcorpus.edit_clip(clip.clip, " ".join(["Disse-me", *rest, "ÁGUA!"])).text_auto == clip.text
    voxcorpus.release("2", "b")
    found = voxcorpus.evaluate("wer", "b", out="report").wer
    assert (found.clips, found.wer) == (1, pytest.approx(200 / (len(rest) + 2)))
    assert found.confusions == (("disse-me", first.lower(), 1),)
    assert "<ins>água</ins>" in Path("report/report.html").read_text()


def test_a_partly_rebuilt_release_is_not_comparable(release):
    lost = read_rows("out/test.csv")[0]["path"]
    (release / "rebuilt.json").write_text(
        json.dumps({"clips": 1, "lost_clips": {lost: "dead"}, "lost_trials": {}, "inexact": {}})
    )
    (release / lost).unlink()
    found = voxcorpus.evaluate("verification", release, trials="test-speakers", **OPTIONS)
    assert not found.comparable
    assert found.verification.targets == len(read_rows("out/test.csv")) - 1


def test_the_commands_have_their_figures_at_the_top_of_the_json(release, command):
    options = [release, "--json", "--embedder", "builtin", "--cache", "cache"]
    assert json.loads(command("evaluate", "verification", *options).stdout)["min_dcf"].keys() == {"0.01", "0.05"}
    assert json.loads(command("evaluate", "identification", *options).stdout)["accuracy"] == 100
    assert "ages for 3 speakers" in command("evaluate", "age", *options, status=1).stderr


@pytest.fixture
def real(shared, tmp_path):
    """Two releases of different volunteers, with three sessions each where they have them."""
    rows = read_rows(shared / "data/speech/commonvoice-sessions/index.csv")
    speakers = list(dict.fromkeys(row["speaker"] for row in rows if row["age"]))[:22]
    for name, chosen in (("one", speakers[:12]), ("other", speakers[11:])):  # who have one speaker in common
        own = [row for row in rows if row["speaker"] in chosen and row["session"][-2:] <= "03"]
        own = [row | {"path": shared / "data/speech/commonvoice-sessions" / row["path"]} for row in own]
        voxcorpus.import_clips(write_table(own), corpus=name)
    return baselines.release_of(tmp_path / "one", 0)


def test_real_speech_with_every_back_end_and_another_corpus_to_fit_on(real):
    found = voxcorpus.evaluate("all", real, corpus="one", cache="cache", mixtures=32)
    systems = {(system.embedder, system.backend): system for system in found.verification.systems}
    assert all(system.eer < 15 for (embedder, _), system in systems.items() if embedder == "campplus")
    assert max(systems["ivector", "cosine"].eer, systems["gmm-ubm", "likelihood-ratio"].eer) < 40
    assert [systems["campplus", name].closed_set for name in ("cosine", "as-norm")] == [False, True]
    assert found.verification.eer_interval[0] <= found.verification.eer <= found.verification.eer_interval[1]
    assert found.identification.open_set.accuracy > 75
    assert not Path("cache/campplus").exists()  # which is for exact vectors alone

    found = voxcorpus.evaluate("all", real, train="other", corpus="other", cache="cache", classic=False)
    systems = {system.backend: system.closed_set for system in found.verification.systems}
    assert [systems[name] for name in ("as-norm", "plda", "plda-adapted")] == [False, False, True]
    assert found.age.protocol == "trained on 10 speakers of another corpus"
