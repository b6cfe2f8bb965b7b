"""Back ends: ways from two sides' vectors to a score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotations.samples import Floats, Ints, on_all_cores, unit
from corpus.baselines.plda import LdaPlda, shrunk
from schemas.errors import Unsupported

# Set on the validation trials of benchmarks/baselines.py.
NEAREST_SHARE = 0.2  # of the cohort, in adaptive s-norm
MOST_NEAREST = 100
DOMAIN_SHRINKAGE = 0.9
MOST_IN_COHORT = 600
FEWEST_SPEAKERS = 5  # to fit anything on

_BLOCK = 2048  # rows at a time, to bound memory

PLAIN = ("cosine", "euclidean", "t-sne")  # fitted on nothing
FITTED = ("centred", "adapted", "plda", "z-norm", "t-norm", "s-norm", "as-norm")
FOREIGN = ("plda-adapted",)  # only where they are fitted on another corpus


@dataclass(frozen=True)
class Sides:
    """Trials. An enrolment is the mean of its clips' unit vectors."""

    enrolments: Floats
    tests: Floats
    enrol: Ints  # for each trial, a row of `enrolments`
    test: Ints
    speakers: list[str]  # of each enrolment


class Backends:
    """Fitted, when first needed, on `vectors` and their `speakers`. `domain` has the release's own training vectors."""

    def __init__(self, vectors: Floats, speakers: list[str], domain: Floats) -> None:
        self._vectors, self._domain = vectors, domain
        self._names, self._speakers = np.unique(speakers, return_inverse=True)

    def score(self, name: str, sides: Sides) -> Floats:
        if name not in PLAIN and len(self._names) < FEWEST_SPEAKERS:
            raise Unsupported(f"fitting a back end takes {FEWEST_SPEAKERS} training speakers")
        if name.startswith("plda") and len(self._vectors) < 2 * len(self._names):
            raise Unsupported("PLDA takes two training clips a speaker")
        if name.endswith("-norm"):
            return self._normalised(name, sides)
        if name == "cosine":
            return cosines(sides)
        if name in ("euclidean", "t-sne"):
            left, right = (np.square(side).sum(axis=1) for side in (sides.enrolments, sides.tests))
            crossed = products(sides.enrolments, sides.tests, sides)
            squares = np.maximum(left[sides.enrol] + right[sides.test] - 2 * crossed, 0)
            return -np.sqrt(squares) if name == "euclidean" else _t_sne(squares, sides)
        if name.startswith("plda"):
            model = self._plda if name == "plda" else self._adapted_plda
            return products(*model.sides(sides.enrolments, sides.tests), sides)
        prepare = {"centred": self._centred, "adapted": self._whitened}[name]
        return products(prepare(sides.enrolments), prepare(sides.tests), sides)

    def _centred(self, vectors: Floats) -> Floats:
        return unit(vectors - self._vectors.mean(axis=0))

    def _whitened(self, vectors: Floats) -> Floats:
        return unit((vectors - self._domain.mean(axis=0)) @ _root(self._domain, -1))

    @cached_property
    def _plda(self) -> LdaPlda:
        return LdaPlda(self._vectors, self._speakers)

    @cached_property
    def _adapted_plda(self) -> LdaPlda:
        """Fitted on vectors that were first given this domain's mean and covariance (CORAL)."""
        white = (self._vectors - self._vectors.mean(axis=0)) @ _root(self._vectors, -1)
        return LdaPlda(white @ _root(self._domain, 1) + self._domain.mean(axis=0), self._speakers)

    def _normalised(self, name: str, sides: Sides) -> Floats:
        """The centred cosine, in deviations from how each side scores against a cohort of training clips."""
        enrolments, tests = self._centred(sides.enrolments), self._centred(sides.tests)
        scores = products(enrolments, tests, sides)
        chosen = np.random.default_rng(0).permutation(len(self._vectors))[:MOST_IN_COHORT]
        cohort, whose = self._centred(self._vectors[chosen]), self._speakers[chosen]
        nearest = max(2, min(round(NEAREST_SHARE * len(cohort)), MOST_NEAREST)) if name == "as-norm" else None
        parts = []
        if name != "t-norm":  # an enrolment's own speaker is known, and is no impostor
            numbers = {speaker: number for number, speaker in enumerate(self._names.tolist())}
            own = np.array([numbers.get(speaker, -1) for speaker in sides.speakers])
            mean, deviation = _against(enrolments, cohort, nearest, lambda rows: own[rows, None] == whose)
            parts.append((scores - mean[sides.enrol]) / deviation[sides.enrol])
        if name != "z-norm":
            mean, deviation = _against(tests, cohort, nearest, None)
            parts.append((scores - mean[sides.test]) / deviation[sides.test])
        return np.asarray(sum(parts) / len(parts), np.float32)


def cosines(sides: Sides) -> Floats:
    return products(unit(sides.enrolments), unit(sides.tests), sides)


def products(left: Floats, right: Floats, sides: Sides) -> Floats:
    """For each trial. Where most pairs are trials, one matrix product is far faster than picking them out."""
    if len(left) * len(right) <= min(30 * len(sides.enrol), 10**8):
        return np.asarray((left @ right.T)[sides.enrol, sides.test])

    def block(start: int) -> Floats:
        trials = slice(start, start + _BLOCK)
        return np.asarray(np.vecdot(left[sides.enrol[trials]], right[sides.test[trials]]))

    return np.concatenate(on_all_cores(block, range(0, len(sides.enrol), _BLOCK)))


def _against(
    vectors: Floats, cohort: Floats, nearest: int | None, barred: Callable[[slice], np.ndarray] | None
) -> Floats:
    """The mean and the deviation of each vector's scores with the cohort, or with the nearest of it."""

    def block(start: int) -> Floats:
        scores = vectors[rows := slice(start, start + _BLOCK)] @ cohort.T
        if barred:
            scores[barred(rows)] = -np.inf
        if nearest:
            scores = np.partition(scores, -nearest, axis=1)[:, -nearest:]
        counted = np.isfinite(scores)
        return np.stack([scores.mean(axis=1, where=counted), np.maximum(scores.std(axis=1, where=counted), 1e-3)])

    return np.hstack(on_all_cores(block, range(0, len(vectors), _BLOCK)))


def _t_sne(squares: Floats, sides: Sides) -> Floats:
    """t-SNE's Student kernel of each distance, against its mean over the trials that share a side; both sides count."""
    kernel = 1 / (1 + squares)
    means = (np.bincount(side, kernel) / np.maximum(np.bincount(side), 1) for side in (sides.enrol, sides.test))
    return np.asarray(np.log(kernel / next(means)[sides.enrol] + kernel / next(means)[sides.test]), np.float32)


def _root(vectors: Floats, power: int) -> Floats:
    """The square root of their covariance, or of its inverse."""
    values, axes = np.linalg.eigh(shrunk(np.cov(vectors.T), DOMAIN_SHRINKAGE))
    return np.asarray(axes * values ** (power / 2) @ axes.T, np.float32)
