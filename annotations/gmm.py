"""Gaussian mixtures with diagonal covariances: a universal background model (UBM), and its adaptation to one voice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from annotations.samples import Floats, Ints

RELEVANCE = 16  # frames that it takes to move a mean halfway, as in Reynolds, Quatieri and Dunn (2000)
_BEST = 5
_BLOCK = 20_000  # frames at a time, to bound memory


@dataclass(frozen=True)
class Gmm:
    weights: Floats  # [mixture]
    means: Floats  # [mixture, dimension]
    variances: Floats

    def statistics(self, frames: Floats) -> tuple[Floats, Floats]:
        """How many frames each mixture takes, and their sum."""
        shares = softmax(self._joint(frames), axis=1)
        return shares.sum(axis=0), shares.T @ frames

    def adapted(self, frames: Floats, relevance: float = RELEVANCE) -> "Gmm":
        """With its means moved toward the frames (maximum a posteriori)."""
        counts, sums = self.statistics(frames)
        return Gmm(self.weights, (sums + relevance * self.means) / (counts[:, None] + relevance), self.variances)

    def ratios(self, frames: Floats, means: Floats) -> Floats:
        """The mean log-likelihood ratio of the frames under each of several adaptations, given as [model, mixture, :].

        Only the few mixtures that fit a frame best count, since adaptation moves them little.
        """
        best, joint = self._best(frames)
        shifts = means - self.means
        slopes = shifts / self.variances
        gains = (
            np.vecdot(slopes[:, best], frames[:, None] - self.means[best]) - 0.5 * np.vecdot(slopes, shifts)[:, best]
        )
        return np.asarray((logsumexp(joint + gains, axis=2) - logsumexp(joint, axis=1)).mean(axis=1), np.float32)

    def _best(self, frames: Floats) -> tuple[Ints, Floats]:
        """For each frame, the mixtures that fit it best, and how well."""
        joint = self._joint(frames)
        best = np.argpartition(joint, -min(_BEST, len(self.weights)), axis=1)[:, -_BEST:]
        return best, np.take_along_axis(joint, best, axis=1)

    def _joint(self, frames: Floats) -> Floats:
        precision = 1 / self.variances
        constant = np.log(self.weights) - 0.5 * (np.log(2 * np.pi * self.variances) + self.means**2 * precision).sum(1)
        joint: Floats = (
            np.hstack([frames, frames**2]) @ np.hstack([self.means * precision, -0.5 * precision]).T + constant
        )
        return joint


class Adaptations:
    """`Gmm.ratios` for when every clip meets every model: each mixture then takes one matrix product for all."""

    def __init__(self, ubm: Gmm, count: int) -> None:
        mixtures, dimensions = ubm.means.shape
        self._ubm, self._table = ubm, np.zeros((mixtures, dimensions + 2, count), np.float32)
        self._table[:, -1] = 1

    def adapt(self, model: int, frames: Floats) -> None:
        shifts = self._ubm.adapted(frames).means - self._ubm.means
        slopes = shifts / self._ubm.variances
        self._table[:, :-1, model] = np.column_stack([slopes, -np.vecdot(slopes, shifts / 2 + self._ubm.means)])

    def ratios(self, clips: Sequence[Floats]) -> Floats:
        """[model, clip]. Memory grows with the frames given at once, and speed with it."""
        frames, sizes = np.vstack(clips), np.array([len(clip) for clip in clips])
        best, joint = self._ubm._best(frames)
        rows, places = np.divmod(order := np.argsort(best, axis=None), best.shape[1])
        inputs = np.column_stack(
            [frames[rows], np.ones(len(rows), np.float32), log_softmax(joint, axis=1)[rows, places]]
        )
        starts = np.searchsorted(best.ravel()[order], np.arange(len(self._table) + 1))
        sums = np.full((len(frames), self._table.shape[2]), 1e-30, np.float32)
        for mixture in np.flatnonzero(np.diff(starts)):
            own = slice(starts[mixture], starts[mixture + 1])
            sums[rows[own]] += np.exp((inputs[own] @ self._table[mixture]).clip(-60, 60))
        means = [part.mean(axis=0) for part in np.split(np.log(sums, out=sums), np.cumsum(sizes)[:-1])]
        return np.array(means, np.float32).T


def train_ubm(frames: Floats, mixtures: int, rounds: int = 5) -> Gmm:
    """By expectation maximisation, splitting the heaviest mixtures in two until there are enough. Nothing is random."""
    gmm = Gmm(np.ones(1, np.float32), frames.mean(axis=0)[None], frames.var(axis=0)[None])
    floor = gmm.variances / 100
    dimensions = frames.shape[1]
    while len(gmm.weights) < mixtures:
        gmm = _split(gmm, min(len(gmm.weights), mixtures - len(gmm.weights)))
        for _ in range(rounds):
            totals = np.zeros((len(gmm.weights), 1 + 2 * dimensions))
            for start in range(0, len(frames), _BLOCK):
                block = frames[start : start + _BLOCK]
                totals += softmax(gmm._joint(block), axis=1).T @ np.hstack(
                    [np.ones_like(block[:, :1]), block, block**2]
                )
            counts = totals[:, :1] + 1e-6
            means, squares = np.hsplit((totals[:, 1:] / counts).astype(np.float32), 2)
            gmm = Gmm((counts[:, 0] / counts.sum()).astype(np.float32), means, np.maximum(squares - means**2, floor))
    return gmm


def _split(gmm: Gmm, count: int) -> Gmm:
    heaviest = np.argsort(-gmm.weights)[:count]
    step = np.zeros_like(gmm.means)
    step[heaviest] = 0.2 * np.sqrt(gmm.variances[heaviest])
    weights = gmm.weights.copy()
    weights[heaviest] /= 2
    return Gmm(
        np.concatenate([weights, weights[heaviest]]),
        np.vstack([gmm.means - step, (gmm.means + step)[heaviest]]),
        np.vstack([gmm.variances, gmm.variances[heaviest]]),
    )
