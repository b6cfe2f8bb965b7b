"""pyannote.audio, Whisper and other toolkits' readers. `make test-extras` runs these in an environment of their own."""

import shutil
import subprocess
import sys
from pathlib import Path

import jiwer
import pytest
import soundfile

import voxcorpus
from benchmarks.words import spoken_in
from tests.readycut import read_rows, write_table
from tests.sample import EVENING, GUEST, MORNING, TRUTH, alone, ffmpeg, voices_in


@pytest.mark.parametrize(("option", "extra"), [({"asr": "tiny"}, "asr"), ({"diarizer": "pyannote"}, "pyannote")])
def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch, option, extra):
    monkeypatch.setattr("schemas.errors.find_spec", lambda _: None)
    with pytest.raises(voxcorpus.Unavailable, match=rf"pip install .*\[{extra}\]"):
        voxcorpus.collect(GUEST, MORNING, **option)


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whisper") / "tiny"
    converter = Path(sys.executable).with_name("ct2-transformers-converter")
    files = ["tokenizer.json", "preprocessor_config.json"]
    subprocess.run(
        [converter, "--model", "openai/whisper-tiny", "--output_dir", folder, "--copy_files", *files], check=True
    )
    return folder


@pytest.mark.extras
def test_whisper_gives_text_to_a_recording_without_captions(corpus, tmp_path, whisper):
    voxcorpus.collect(GUEST, shutil.copy(MORNING, tmp_path), reference=alone("guest", EVENING, "a.wav"), asr=whisper)
    clips = voxcorpus.clips(status="accepted")
    assert {clip.text_origin for clip in clips} == {"whisper"}
    plain = jiwer.Compose([jiwer.ToLowerCase(), jiwer.RemovePunctuation()])
    assert jiwer.wer(plain([spoken_in(clip) for clip in clips]), plain([clip.text for clip in clips])) < 0.15


@pytest.mark.extras
def test_whisper_makes_a_programme_without_captions_searchable(corpus, whisper):
    voxcorpus.track(ffmpeg("-i", EVENING, "-t", 23, "evening.wav"), asr=whisper)
    (hit,) = voxcorpus.search(about="sentence")
    said = next(start for start, _, word, _ in TRUTH[EVENING.stem] if "sentence" in word)
    assert hit.at <= said < hit.end < 23.1


@pytest.mark.extras
def test_forgetting_takes_a_persons_words_out_of_the_transcript(corpus, tmp_path, whisper):
    source = ffmpeg("-i", MORNING, "-t", 29, "show.wav")
    for name, who, interview in ((GUEST, "guest", EVENING), ("Host", "morning", MORNING)):
        voxcorpus.collect(name, source, reference=alone(who, interview, f"{who}.wav"), asr=whisper)
    (transcript,) = corpus.glob("computed/*/whisper-*.json")
    assert "grandmother" in transcript.read_text()
    voxcorpus.forget(GUEST)
    assert ("grandmother" in transcript.read_text(), "welcome" in transcript.read_text()) == (False, True)


@pytest.mark.extras
def test_whisper_hears_that_a_recording_is_in_another_language(corpus, tmp_path, whisper):
    report = voxcorpus.collect(GUEST, shutil.copy(MORNING, tmp_path), asr=whisper, language="pt")
    assert report.sources[0].status == "other-language"


@pytest.mark.extras
def test_a_pipeline_can_say_who_spoke_when(shared, tmp_path):
    subprocess.run([sys.executable, shared / "models" / "make-local-pipeline", tmp_path / "pipeline"], check=True)
    reference = alone("guest", EVENING, "a.wav")
    report = voxcorpus.collect(GUEST, MORNING, reference=reference, diarizer="pyannote", pipeline="pipeline")
    assert report.speakers[0].accepted_s > 30
    assert all(voices_in(clip) == {"guest"} for clip in voxcorpus.clips(status="accepted"))


@pytest.fixture(params=["open", "closed"])
def release(imported, request):
    """The rows of each split of the release in `out`."""
    voxcorpus.release("1.0.0", "out", licence="CC0-1.0", hide_test_labels=request.param == "closed")
    return {split: read_rows(f"out/{split}.csv") for split in ("train", "val", "test")}


@pytest.mark.extras
def test_lhotse_reads_its_export(release):
    import lhotse

    voxcorpus.export("out", "lhotse", "export")
    for split, rows in release.items():
        manifests = [lhotse.load_manifest(f"export/{kind}_{split}.jsonl.gz") for kind in ("recordings", "supervisions")]
        lhotse.validate_recordings_and_supervisions(*manifests, read_data=True)
        assert sorted(each.text or "" for each in manifests[1]) == sorted(row["text"] for row in rows)


@pytest.mark.extras
def test_hugging_face_reads_its_export(release, tmp_path):
    import datasets

    voxcorpus.export("out", "huggingface", "export")
    loaded = datasets.load_dataset("audiofolder", data_dir="export", cache_dir=tmp_path / "cache")
    for split, rows in zip(("train", "validation", "test"), release.values(), strict=True):
        records = list(loaded[split].cast_column("audio", datasets.Audio(decode=False)))
        assert sorted((r["speaker"], r["text"]) for r in records) == sorted((r["speaker"], r["text"]) for r in rows)
        assert all(soundfile.info(r["audio"]["path"]).duration == r["duration"] for r in records)


@pytest.mark.extras
def test_mlcroissant_reads_the_release(release):
    import mlcroissant

    records = list(mlcroissant.Dataset("out/croissant.json").records("val"))
    assert [(r["val/path"].decode(), r["val/age"]) for r in records] == [
        (r["path"], int(r["age"])) for r in release["val"]
    ]


@pytest.mark.extras
def test_speechbrain_reads_its_export(release):
    from speechbrain.dataio.dataio import load_data_csv

    voxcorpus.export("out", "speechbrain", "export")
    assert [r["spk_id"] for r in load_data_csv("export/train.csv").values()] == [r["speaker"] for r in release["train"]]


SPEECHBRAIN = """
compute_features: !new:speechbrain.lobes.features.Fbank {{n_mels: 24}}
mean_var_norm: !new:speechbrain.processing.features.InputNormalization {{norm_type: sentence, std_norm: false}}
embedding_model: !new:speechbrain.lobes.models.{model}
classifier: !new:torch.nn.Identity
modules:
    compute_features: !ref <compute_features>
    mean_var_norm: !ref <mean_var_norm>
    embedding_model: !ref <embedding_model>
    classifier: !ref <classifier>
pretrained_path: speechbrain/on-the-hub
pretrainer: !new:speechbrain.utils.parameter_transfer.Pretrainer
    loadables: {{embedding_model: !ref <embedding_model>}}
    paths: {{embedding_model: !ref <pretrained_path>/embedding_model.ckpt}}
"""


@pytest.mark.extras
@pytest.mark.parametrize(
    "model",
    [
        "ECAPA_TDNN.ECAPA_TDNN {input_size: 24, channels: [32, 32, 32, 32, 96], lin_neurons: 16}",
        "Xvector.Xvector {in_channels: 24, tdnn_channels: [32, 32, 32, 32, 64], lin_neurons: 16}",
    ],
)
def test_speechbrains_loader_gives_the_vectors_of_a_small_untrained_model(imported, rows, model):
    import torch
    from hyperpyyaml import load_hyperpyyaml

    from annotations.embedders import load_embedder

    Path("model").mkdir()
    Path("model/hyperparams.yaml").write_text(settings := SPEECHBRAIN.format(model=model))
    parts = load_hyperpyyaml(settings)
    torch.save(parts["embedding_model"].state_dict(), "model/embedding_model.ckpt")
    samples = soundfile.read(rows[0]["path"], dtype="float32")[0]
    features = parts["compute_features"](torch.from_numpy(samples)[None])
    expected = parts["embedding_model"].eval()(features - features.mean(dim=1)).detach().numpy().ravel()
    assert load_embedder(str(Path("model").absolute()))(samples) @ expected > 0.9999 * (expected @ expected) ** 0.5
    voxcorpus.release("1", "out")
    assert voxcorpus.evaluate("verification", "out", embedder="model", cache="cache").verification.embedder == "model"


@pytest.mark.extras
def test_the_papers_age_systems_run_through_a_telephone(shared):
    folder = shared / "data" / "speech" / "commonvoice-age"
    rows = [row | {"path": folder / row["path"]} for row in read_rows(folder / "index.csv")[:60]]
    voxcorpus.import_clips(write_table(rows), embedder="builtin")
    voxcorpus.release("1", "out")
    found = voxcorpus.evaluate("age", "out", embedder="builtin", alaw=True, cache="cache").age
    assert len(found.systems) == 6
    assert all(mae < 2 * found.median_mae for name, mae in found.systems.items() if "network" in name)


@pytest.mark.extras
def test_whispers_word_errors_are_measured_against_imported_text(imported, whisper):
    voxcorpus.release("1", "out")
    assert 0 < voxcorpus.evaluate("wer", "out", asr=whisper).wer.wer < 15
