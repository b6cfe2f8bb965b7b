"""Training, for seconds. benchmarks/training.py and benchmarks/robustness.py show what minutes achieve."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
import torch

import voxcorpus
from annotations.embedders import load_embedder
from annotations.features import features_of
from annotations.samples import unit
from annotations.trained import Enhancer
from benchmarks.speech import read
from corpus.training import enhancers, losses, networks, poolings
from corpus.training.export import export
from corpus.training.learner import Learner
from schemas.training import FEATURES, Card, Recipe
from tests.sample import MORNING

pytestmark = pytest.mark.extras

SMALL = {"batch": 8, "crop_s": 0.5, "features": "mfcc-40", "validate_every": 100}


def size_of(**recipe):
    return sum(weights.numel() for weights in networks.network_of(Recipe(**recipe)).parameters())


def test_the_networks_have_the_papers_sizes_whatever_the_heads():
    assert size_of() == pytest.approx(1.4e6, rel=0.05)
    assert size_of(network="half-resnet34") == pytest.approx(8e6, rel=0.07)
    three = size_of(pooling="mixture", heads=3)
    assert three == size_of(pooling="attentive-statistics", heads=3)
    assert three == pytest.approx(size_of(pooling="attentive-statistics"), rel=0.002)


def test_a_mixture_shares_each_frame_among_its_heads_and_pools_a_gaussian_mixtures_moments():
    frames, mixture = torch.randn(1, 12, 50), poolings.AttentiveStatistics(12, 3, mixture=True)
    shares = mixture.weights(frames)[0].detach().numpy()
    assert shares.sum(axis=0) == pytest.approx(np.ones(50))
    attentive = poolings.AttentiveStatistics(12, 3, mixture=False).weights(frames)[0].detach().numpy()
    assert attentive.sum(axis=1) == pytest.approx(np.ones(3))
    narrow = frames[0].numpy().reshape(3, 4, 50).sum(axis=0)
    means = [np.average(narrow, axis=1, weights=own) for own in shares]
    deviations = [np.sqrt(np.diag(np.cov(narrow, aweights=own, bias=True))) for own in shares]
    assert mixture(frames)[0].tolist() == pytest.approx(np.ravel([means, deviations]), abs=1e-5)


def test_the_losses_are_their_formulas():
    embeddings, speakers = torch.tensor([[2.0, 0], [1, 1], [0, 3], [0, 1]]), torch.tensor([0, 0, 1, 1])
    margin, both = losses.AngularMargin(2, 2, margin=0.2, scale=3), losses.SoftmaxPrototypical(2, 2)
    margin.centres.data = torch.eye(2)
    expected = math.log1p(math.exp(3 * (math.cos(math.pi / 4) - math.cos(math.pi / 4 + 0.2))))
    assert margin(embeddings[1:2], speakers[1:2]).item() == pytest.approx(expected, abs=1e-5)
    both.classifier.weight.data, both.classifier.bias.data = torch.zeros(2, 2), torch.zeros(2)
    prototypical = (math.log1p(math.exp(-10 * 0.5**0.5)) + math.log1p(math.exp(10 * (0.5**0.5 - 1)))) / 2
    assert both(embeddings, speakers).item() == pytest.approx(math.log(2) + prototypical, abs=1e-5)


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(network="half-resnet34", features="mel-80", pooling="mixture", heads=3),
        Recipe(network="tdnn", features="mfcc-40", pooling="statistics", loss="angular-margin"),
    ],
)
def test_a_network_learns_and_its_file_gives_the_same_vectors(recipe):
    samples, settings, learner = read(MORNING)[16000:70000], FEATURES[recipe.features], Learner(recipe, 2)
    crops = np.stack([features_of(samples[start:][:4000], settings) for start in (0, 800, 30000, 30800)])
    first, *_, last = (learner.learn((crops, np.array([0, 0, 1, 1])), step, 1e-4) for step in range(4))
    assert last < first
    export(learner.average, [crops], ["embedding"], Card(speakers=(), features=settings), Path("model.onnx"))
    expected = learner.embed([features_of(samples, settings)])[0]
    assert load_embedder("model.onnx")(samples) == pytest.approx(expected, abs=1e-5)


def test_a_stopped_run_goes_on_to_the_same_model_which_runs_without_torch(few_volunteers, monkeypatch, command):
    recipe = SMALL | {"steps": 6, "decay_every": 1, "augment": {"noise": 0.5, "room": 0.5}}
    recipe |= {"fine_tune": {"crop_s": 0.6, "learning_rate": 0.0002}}
    learn, heard, stop_at = Learner.learn, [], None

    def watched(learner, batch, step, rate):
        if len(heard) == stop_at:
            raise OSError("the power failed")
        heard.append((batch[0].shape[1], rate))
        return learn(learner, batch, step, rate)

    monkeypatch.setattr(Learner, "learn", watched)
    whole = voxcorpus.train(few_volunteers, "whole", **recipe)
    epoch = math.ceil(whole.clips / 8)
    assert heard == [(48, 0.001 * 0.95 ** (step // epoch)) for step in range(6)] + [(58, 0.0002)] * epoch
    assert [point.step for point in whole.curve] == [0, 6, 6 + epoch]
    assert whole.exported == whole.curve[-1]

    monkeypatch.setattr("corpus.training.trainer._SAVED_EVERY_S", 0)
    stop_at = len(heard) + 4
    with pytest.raises(OSError, match="power"):
        voxcorpus.train(few_volunteers, "broken", **recipe)
    with pytest.raises(voxcorpus.Refused, match="seed 0, not 1"):
        voxcorpus.train(few_volunteers, "broken", seed=1, **recipe)
    stop_at = None
    resumed = voxcorpus.train(few_volunteers, "broken", **recipe)
    assert len(heard) == 2 * whole.steps
    assert resumed.model.read_bytes() == whole.model.read_bytes()
    assert resumed.plot.read_bytes().startswith(b"\x89PNG")

    arguments = ["evaluate", "verification", few_volunteers, "--embedder", whole.model, "--cache", "cache", "--json"]
    done = command(*arguments, "--backend", "cosine", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert json.loads(done.stdout)["closed_set"]
    assert {"onnxruntime", "torch"} & {line.split()[-1] for line in done.stderr.splitlines()} == {"onnxruntime"}


def test_somebody_elses_folder_is_left_alone(few_volunteers):
    Path("out").mkdir()
    Path("out/model.onnx").write_text("mine")
    with pytest.raises(voxcorpus.Refused, match="Name a new folder"):
        voxcorpus.train(few_volunteers, "out", **SMALL)
    Path("out/checkpoint.pt").write_text("mine too")
    with pytest.raises(voxcorpus.UnreadableFile, match="damaged"):
        voxcorpus.train(few_volunteers, "out", **SMALL)
    assert Path("out/model.onnx").read_text() == "mine"
    with pytest.raises(voxcorpus.InvalidValue, match="inside the release"):
        voxcorpus.train(few_volunteers, few_volunteers / "model")


@pytest.mark.parametrize("kind", [enhancers.Scse, enhancers.Seda])
def test_an_enhancer_learns_to_ignore_a_room_and_its_file_gives_z_norm(kind):
    torch.manual_seed(0)
    normalize, speakers, is_source = torch.nn.functional.normalize, torch.arange(64).repeat(2), torch.arange(128) < 64
    close = normalize(torch.randn(100, 16) * (torch.arange(16) >= 2))

    def far(vectors):
        return normalize(vectors + (1 + torch.randn(len(vectors), 16) / 3) * (torch.arange(16) < 2))

    network = kind(16, 64)
    optimiser = torch.optim.Adam(network.parameters(), 0.003)
    for _ in range(100):
        optimiser.zero_grad()
        network.loss(torch.cat([close[:64], far(close[:64])]), close[speakers], is_source.float(), speakers).backward()
        optimiser.step()
    card, strangers, distant = Card(speakers=(), base="builtin"), close[64:].numpy(), far(close[64:]).numpy()
    export(enhancers.WithCohort(network, close), [distant], ["embedding", "mean", "deviation"], card, Path("a.onnx"))
    enhance = Enhancer(Path("a.onnx"))
    assert np.vecdot(strangers, distant).mean() < 0.65
    assert np.vecdot(enhance(strangers), enhance(distant)).mean() > 0.9
    cosines = enhance(distant) @ enhance(close.numpy()).T
    expected = np.array([cosines.mean(axis=1), cosines.std(axis=1, ddof=1)])
    assert np.array(enhance.against_cohort(enhance(distant))) == pytest.approx(expected, abs=1e-5)


def test_enhancers_are_trained_on_a_release_and_go_on_top_of_their_embedder(few_volunteers):
    made = voxcorpus.enhance(few_volunteers, "out", embedder="builtin", cache="cache")
    assert list(made.eer) == ["none", "scse", "seda", "ensemble"]
    samples = read(MORNING)[16000:70000]
    plain, enhanced = load_embedder("builtin")(samples), load_embedder("out/seda.onnx")(samples)
    assert enhanced == pytest.approx(unit(Enhancer(Path("out/seda.onnx"))(plain[None])[0]))
    assert 0.5 < plain @ enhanced < 0.99999
    with pytest.raises(voxcorpus.Refused, match="never overwritten"):
        voxcorpus.enhance(few_volunteers, "out", embedder="builtin", cache="cache")
