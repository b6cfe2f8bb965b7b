"""Metrics, score files and back ends, each against something independent."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.stats import multivariate_normal, norm
from sklearn.metrics import precision_score, recall_score, roc_curve

import voxcorpus
from annotations.gmm import train_ubm
from annotations.samples import unit
from corpus.baselines import backends, fusion
from corpus.baselines.backends import Backends, Sides
from corpus.baselines.identification import _ranking
from corpus.baselines.metrics import Curve, intervals
from corpus.baselines.plda import Plda
from corpus.baselines.vectorfiles import OwnVectors
from corpus.baselines.wer import normalised

TRIALS = [("19", "a.wav", 0.9, 1), ("19", "b.wav", -0.25, 0), ("26", "a.wav", 0.5, 0), ("26", "b.wav", 0.4, 1)]


def write(name, line, head="", trials=TRIALS, encoding="utf-8"):
    rows = (
        line.format(a=a, b=b, score=s, comma=str(s).replace(".", ","), n=t, word=("nontarget", "target")[t])
        for a, b, s, t in trials
    )
    Path(name).write_bytes((head + "\r\n".join(rows) + "\r\n").encode(encoding))
    return name


@pytest.mark.parametrize(
    ("scores", "key", "expected"),
    [
        ("voxsrc2023_val.scores.txt.gz", "voxsrc2023_val.key.txt.gz", (49_987, 25_645, 4.095, 0.2142, 0.3233)),
        ("vox1h_tenth.resnetse34l.csv.gz", None, (55_096, 27_544, 4.527, 0.2849, 0.4645)),
        ("vox1h_tenth.resnetse34v2.csv.gz", None, (55_096, 27_544, 2.584, 0.1563, 0.2555)),
    ],
)
def test_published_scores_get_the_challenges_own_figures(formats, scores, key, expected):
    found = voxcorpus.score(formats / "scores" / scores, key and formats / "scores" / key)
    costs = (round(found.min_dcf[prior], 4) for prior in ("0.05", "0.01"))
    assert (found.trials, found.targets, round(found.eer, 3), *costs) == expected


def test_the_average_is_worse_than_the_better_system_and_the_optimum_is_not(formats):
    systems = sorted((formats / "scores").glob("vox1h*"))
    found = voxcorpus.score(voxcorpus.fuse(systems, "average.txt").file)
    assert (round(found.eer, 3), round(found.min_dcf["0.05"], 4), round(found.min_dcf["0.01"], 4)) == (
        3.031,
        0.1891,
        0.3097,
    )

    for name, path in zip("ab", systems, strict=True):
        head, *lines = gzip.decompress(path.read_bytes()).decode().splitlines(keepends=True)
        Path(f"{name}-dev.csv").write_text("".join([head, *lines[: len(lines) // 2]]))
        Path(f"{name}.csv").write_text("".join([head, *lines[len(lines) // 2 :][:: 1 if name == "a" else -1]]))
    voxcorpus.fuse(["a.csv", "b.csv"], "optimum.txt", fit=["a-dev.csv", "b-dev.csv"])
    assert voxcorpus.score("optimum.txt").eer <= voxcorpus.score("b.csv").eer


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), max_size=40))
def test_ties_are_treated_as_scikit_learns_roc_treats_them(trials):
    scores, labels = map(np.array, zip(*trials, (3, True), (3, False), strict=True))
    false_alarms, hits, _ = roc_curve(labels, scores)
    along = np.arange(len(hits))
    crossing = brentq(lambda x: np.interp(x, along, 1 - hits - false_alarms), 0, along[-1])
    found = Curve(scores.astype(float), labels).summary()
    assert found.eer == pytest.approx(100 * np.interp(crossing, along, false_alarms), abs=1e-6)
    assert found.min_dcf["0.05"] == pytest.approx((0.05 * (1 - hits) + 0.95 * false_alarms).min() / 0.05)
    assert found.min_dcf_unnormalised["0.05"] == pytest.approx(0.05 * found.min_dcf["0.05"])


def test_calibration_finds_the_true_likelihood_ratio_of_two_gaussians():
    labels = np.arange(200_000) % 4 == 0
    scores = np.random.default_rng(0).normal(size=len(labels)) + 3 * labels  # whose ratio is 3 x - 4.5
    weights, bias = fusion.optimum(scores[:, None], labels)
    assert (weights[0], bias) == pytest.approx((3, -4.5), abs=0.06)
    found = Curve(scores, labels).summary((weights[0], bias))
    threshold = (np.log(99) + 4.5) / 3
    assert found.act_dcf["0.01"] == pytest.approx(norm.cdf(threshold - 3) + 99 * norm.sf(threshold), abs=0.03)
    assert found.cllr == pytest.approx(norm(4.5, 3).expect(lambda ratio: np.logaddexp(0, -ratio) / np.log(2)), abs=0.01)


def test_intervals_are_those_of_really_resampling_the_speakers():
    rng = np.random.default_rng(1)
    enrolled, tested = np.divmod(np.arange(12 * 12).repeat(30), 12)
    scores = rng.normal(size=len(tested)) + (enrolled == tested) * rng.uniform(0.5, 4, 12)[tested]
    eers = []
    for drawn in rng.multinomial(12, np.full(12, 1 / 12), 400):
        copies = drawn[enrolled] * np.where(enrolled == tested, 1, drawn[tested])
        eers.append(Curve(scores.repeat(copies), (enrolled == tested).repeat(copies)).eer())
    assert intervals(scores, enrolled, tested)["eer"] == pytest.approx(np.percentile(eers, [2.5, 97.5]), abs=2)


@pytest.mark.parametrize(
    ("scores", "key"),
    [
        (("{score} {a} {b}",), ("{n} {a} {b}",)),
        (("{a}\t{b}\t{score}", "# a comment\n\n"), ("{a}  {b} {word}",)),
        (("{a} {b} {score} {word}",), None),
        (("{a} {b}\t{score}",), ("{n}\t{a} {b}",)),
        (("{n},{b},{score},{a}", "Label,Test,Score,Enrol\n"), None),
        (
            ("{a};{b};{comma}", "Avaliação;;\n;;\nmodel;segment;llr\n", TRIALS, "cp1252"),
            ("{a},{b},{word}", "", TRIALS, "utf-16"),
        ),
    ],
)
def test_every_form_of_file_gives_the_same_figures(scores, key):
    found = voxcorpus.score(
        write("scores", *scores), key and write("key", *(*key, "", TRIALS[::-1])[: max(len(key), 3)])
    )
    assert (found.trials, found.eer, found.min_dcf["0.01"]) == (4, 50, 0.5)


@pytest.mark.parametrize(
    ("trials", "message"),
    [
        (TRIALS[:3], "no score for the trial '26 b.wav'"),
        ([*TRIALS, TRIALS[1]], "repeats the trial '19 b.wav'"),
        ([*TRIALS[:3], ("26", "b.wav", "nan", 1)], "NaN.* '26 b.wav'"),
        ([*TRIALS, ("26", "c.wav", 0.1, 1)], "does not have the trial '26 c.wav'"),
    ],
)
def test_a_missing_repeated_or_nan_score_is_named(trials, message):
    with pytest.raises(voxcorpus.InvalidValue, match=message):
        voxcorpus.score(write("scores", "{score} {a} {b}", "", trials), write("key", "{n} {a} {b}"))


def test_a_damaged_or_empty_file_of_scores_is_named():
    Path("a.gz").write_bytes(gzip.compress(b"0.5 a b\n")[:10] + b"\xff" * 30)
    with pytest.raises(voxcorpus.UnreadableFile, match=r"a\.gz is no list of trials"):
        voxcorpus.score("a.gz")
    Path("a.csv").write_text("enrol,test,score\n,,\n")
    with pytest.raises(voxcorpus.UnreadableFile, match="only headings"):
        voxcorpus.fuse("a.csv", "fused.txt")


def test_an_archive_of_vectors_in_another_form_is_named():
    with Path("one.npz").open("wb") as file:
        np.save(file, np.ones((2, 3)))
    np.savez("column.npz", names=[["a/1"], ["a/2"]], vectors=np.ones((2, 3)))
    with pytest.raises(voxcorpus.UnreadableFile, match="one array, with no names"):
        OwnVectors(Path("one.npz"))
    with pytest.raises(voxcorpus.UnreadableFile, match="cannot be read as vectors"):
        OwnVectors(Path("column.npz"))


def test_plda_is_the_ratio_of_two_gaussian_densities():
    rng = np.random.default_rng(0)
    between, within = (root @ root.T for root in rng.normal(size=(2, 5, 8)))
    centre, a, b = rng.normal(size=(3, 5))
    total, zero = between + within, np.zeros((5, 5))
    same, different = (
        multivariate_normal([*centre, *centre], np.block([[total, c], [c, total]])).logpdf([*a, *b])
        for c in (between, zero)
    )
    left, right = Plda(centre, between, within).sides(a[None], b[None])
    assert (left @ right.T).item() == pytest.approx(same - different, abs=1e-4)


def test_the_normalisations_follow_their_definitions():
    rng = np.random.default_rng(0)
    train, (enrolment, test) = (
        unit(rng.normal(1, 1, (60, 8)).astype(np.float32)),
        unit(rng.normal(1, 1, (2, 8)).astype(np.float32)),
    )
    speakers = [str(number % 6) for number in range(60)]
    fitted, sides = (
        Backends(train, speakers, train),
        Sides(enrolment[None], test[None], np.zeros(1, int), np.zeros(1, int), ["0"]),
    )
    cohort, a, b = (unit(each - train.mean(axis=0)) for each in (train, enrolment, test))
    scores = np.sort(cohort[np.array(speakers) != "0"] @ a), np.sort(cohort @ b)
    z, t = ((a @ b - each.mean()) / each.std() for each in scores)
    nearest = [each[-round(60 * backends.NEAREST_SHARE) :] for each in scores]
    expected = {"z-norm": z, "t-norm": t, "s-norm": (z + t) / 2, "euclidean": -np.linalg.norm(enrolment - test)}
    expected["as-norm"] = np.mean([(a @ b - each.mean()) / each.std() for each in nearest])
    assert {name: fitted.score(name, sides).item() for name in expected} == pytest.approx(expected, abs=1e-4)


def test_the_quick_likelihood_ratio_is_near_the_full_one():
    rng = np.random.default_rng(0)
    frames = (rng.normal(size=(6000, 4)) + 3 * rng.normal(size=(12, 4)).repeat(500, axis=0)).astype(np.float32)
    ubm = train_ubm(frames, 16)
    speaker, test = ubm.adapted(frames[::7] + 0.4), frames[3::11] + 0.4

    def likelihood(gmm):
        each = [
            multivariate_normal(mean, variance).pdf(test)
            for mean, variance in zip(gmm.means, gmm.variances, strict=True)
        ]
        return gmm.weights @ each

    full = np.log(likelihood(speaker) / likelihood(ubm)).mean()
    assert ubm.ratios(test, speaker.means[None]).item() == pytest.approx(full, rel=0.02)


def test_precision_and_recall_are_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.integers(15, size=400)
    scores = rng.normal(size=(400, 15)) + np.eye(15)[truth]
    found = _ranking(scores, truth)
    expected = [
        100 * metric(truth, scores.argmax(axis=1), average="macro") for metric in (precision_score, recall_score)
    ]
    assert [found.precision, found.recall] == pytest.approx(expected)
    in_ten = (np.argsort(-scores)[:, :10] == truth[:, None]).any(axis=1)
    assert found.recall_at_10 == pytest.approx(100 * np.mean([in_ten[truth == each].mean() for each in range(15)]))


def test_normalisation_keeps_accents_and_clitics():
    assert normalised("— Partiu‑me o CORAÇA\u0303O… d’água, - 25!") == "partiu-me o coração d'água 25"
