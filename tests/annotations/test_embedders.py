"""Features and vectors, against kaldi-native-fbank and the published start of one vector."""

import kaldi_native_fbank as knf
import numpy as np
import onnx
import pytest
import soundfile
from onnx.numpy_helper import from_array

from annotations import models
from annotations.embedders import OnnxEmbedder, load_embedder
from annotations.features import filter_banks
from annotations.speedups import integer_convolutions, quick_segmentation
from schemas.errors import Unavailable, UnreadableFile
from tests.sample import EXCERPT


@pytest.mark.parametrize("window", ["povey", "hamming"])
def test_filter_banks_are_kaldis(window):
    samples = soundfile.read(EXCERPT, 48_000, dtype="float32")[0]
    options = knf.FbankOptions()
    options.frame_opts.dither, options.frame_opts.window_type, options.mel_opts.num_bins = 0, window, 80
    kaldi = knf.OnlineFbank(options)
    kaldi.accept_waveform(16_000, samples.tolist())
    expected = np.array([kaldi.get_frame(index) for index in range(kaldi.num_frames_ready)])
    assert filter_banks(samples, window=window) == pytest.approx(expected, abs=5e-3)


def test_campplus_gives_the_reference_vector(shared):
    samples = soundfile.read(shared / "data/speech/librispeech/19/198/19-198-0000.opus", dtype="float32")[0]
    assert load_embedder("campplus")(samples)[:4] == pytest.approx([-0.0686, -0.0217, 0.0628, -0.0666], abs=2e-3)


@pytest.mark.parametrize("length", [8000, 32_240, 32_560, 79_000])  # around the ends of its segments
def test_the_faster_campplus_gives_the_published_ones_vectors(shared, length):
    samples = soundfile.read(EXCERPT, length, dtype="float32")[0]
    published = OnnxEmbedder(models.locate(models.CAMPPLUS))
    assert load_embedder("campplus")(samples) == pytest.approx(published(samples), abs=1e-5)


def test_campplus_in_integers_is_near_the_exact_one_on_real_speech(shared):
    paths = sorted(shared.glob("data/speech/librispeech/*/*/*-0001.opus"))
    clips = [soundfile.read(path, 64_000, dtype="float32")[0] for path in paths]
    exact, rounded = (np.array([*map(load_embedder("campplus", exact=each), clips)]) for each in (True, False))
    assert all(0.99 < cosine < 0.9999 for cosine in (exact * rounded).sum(axis=1))
    assert len(clips) > 2


def test_the_quick_segmentation_hears_what_the_published_one_does(tmp_path):
    published = models.locate(models.SEGMENTATION)
    quick_segmentation(onnx.load(published), quick := tmp_path / "quick.onnx")
    feed = {"input_values": soundfile.read(EXCERPT, 160_000, dtype="float32")[0][None, None]}
    expected, heard = (np.exp(models.load_onnx(path).run(None, feed)[0]) for path in (published, quick))
    assert np.abs(heard - expected).mean() < 0.005
    assert "If" not in {node.op_type for node in onnx.load(quick).graph.node}


def test_a_copy_in_integers_whose_vectors_stray_is_not_used(tmp_path):
    """One huge weight, on an input that is always zero, leaves the others nothing to be rounded to."""
    weights = np.random.default_rng(0).normal(size=(128, 80, 1)).astype(np.float32)
    weights[:, 0], shut = 1e4, np.arange(80, dtype=np.float32).clip(0, 1)
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 13]>
        g (float[1, T, 80] x) => (float[1, 128] y) {
            open = Mul(x, shut)
            turned = Transpose<perm = [0, 2, 1]>(open)
            [layer] mixed = Conv(turned, weights)
            y = ReduceMax<axes = [2], keepdims = 0>(mixed)
        }""")
    model.graph.initializer.extend([from_array(weights, "weights"), from_array(shut, "shut")])
    integer_convolutions(model, tmp_path / "out.onnx")
    assert onnx.load(tmp_path / "out.onnx") == model


def test_a_file_that_is_no_embedder_is_refused(tmp_path):
    (tmp_path / "cut.onnx").write_bytes(b"not a model")
    with pytest.raises(UnreadableFile, match="not a whole ONNX model"):
        load_embedder("cut.onnx")
    with pytest.raises(UnreadableFile, match="no speaker embedder"):
        load_embedder(str(models.locate(models.SEGMENTATION)))


def test_a_download_with_the_wrong_hash_is_refused(monkeypatch):
    monkeypatch.delenv("VOXCORPUS_MODELS", raising=False)
    with pytest.raises(Unavailable, match="wrong hash"):
        models.locate(models.Weights(**vars(models.SEGMENTATION) | {"sha256": "0" * 64}))
