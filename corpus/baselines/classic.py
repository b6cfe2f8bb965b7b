"""GMM-UBM and i-vectors, trained on a release's own training clips with nothing downloaded."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from annotations.features import cepstra
from annotations.gmm import Adaptations, Gmm, train_ubm
from annotations.ivectors import IvectorExtractor
from annotations.samples import Floats, on_all_cores, unit
from corpus.baselines.clipsets import ClipSet
from corpus.baselines.systems import Scorer, Trials, VectorSystem, as_heard
from corpus.watcher import Watcher
from schemas.errors import Unsupported
from schemas.evaluation import Setup
from schemas.release import Row
from schemas.span import RATE

CEPSTRA = 16  # with their deltas, as in the time-varying voiceprint paper
FRAMES_A_MIXTURE = 200  # at least, or there are fewer mixtures than were asked for
MOST_FRAMES_A_MIXTURE = 600
MOST_TRAINING_CLIPS = 3000
RANK = 100
_MODELS_AT_A_TIME = 64
_SECONDS_AT_A_TIME = 120


class Classic:
    """A `System` by itself, as GMM-UBM. `ivectors` gives the other, on the same UBM."""

    name, closed_set = "gmm-ubm", True

    def __init__(self, clips: ClipSet, train: list[Row], setup: Setup, watcher: Watcher) -> None:
        if not train:
            raise Unsupported("there are no training clips")
        self._clips, self._setup, self._watcher = clips, setup, watcher
        self._train = [train[n] for n in np.random.default_rng(0).permutation(len(train))[:MOST_TRAINING_CLIPS]]
        self._ivectors: dict[str, Floats] = {}

    def score(self, trials: Trials) -> Floats:
        """The likelihood ratio of each test clip, between the UBM adapted to the enrolment and the UBM itself."""
        ubm, order = self._ubm, np.argsort(trials.test, kind="stable")
        own_trials = np.split(order, np.searchsorted(trials.test[order], np.arange(1, len(trials.tests))))

        def adapt(rows: list[Row]) -> Floats:
            return ubm.adapted(np.vstack([self._frames(self._clips, row) for row in rows])).means

        def ratios(number: int) -> Floats:
            frames, models = self._frames(self._clips, trials.tests[number]), trials.enrol[own_trials[number]]
            return np.concatenate(
                [ubm.ratios(frames, means[lot]) for lot in np.array_split(models, len(models) // _MODELS_AT_A_TIME + 1)]
            )

        scores = np.zeros(len(order), np.float32)
        with self._watcher.job("Scoring with GMM-UBM") as advance:
            means = np.array(on_all_cores(adapt, trials.enrolments))
            scores[order] = np.concatenate(on_all_cores(ratios, range(len(trials.tests)), advance))
        return scores

    def scorer(self, enrolments: list[list[Row]]) -> Scorer:
        models = Adaptations(self._ubm, len(enrolments))

        def adapt(number: int) -> None:
            models.adapt(number, np.vstack([self._frames(self._clips, row) for row in enrolments[number]]))

        def score(tests: list[Row]) -> Floats:
            lots = np.cumsum([row.duration for row in tests]) // _SECONDS_AT_A_TIME
            return np.hstack(
                on_all_cores(
                    lambda lot: models.ratios(
                        [self._frames(self._clips, tests[n]) for n in np.flatnonzero(lots == lot)]
                    ),
                    np.unique(lots).tolist(),
                )
            )

        with self._watcher.job("Adapting the UBM") as advance:
            on_all_cores(adapt, range(len(enrolments)), advance)
        return score

    @property
    def mixtures(self) -> int:
        return len(self._ubm.weights)

    def ivectors(self) -> VectorSystem:
        def vectors(clips: ClipSet, rows: Sequence[Row]) -> Floats:
            extract = self._extractor
            new = [row for row in rows if clips.hashes[row.path] not in self._ivectors]
            found = on_all_cores(lambda row: unit(extract(self._frames(clips, row))), new)
            self._ivectors |= {clips.hashes[row.path]: vector for row, vector in zip(new, found, strict=True)}
            return np.array([self._ivectors[clips.hashes[row.path]] for row in rows])

        return VectorSystem("ivector", self._clips, vectors, closed_set=True)

    @cached_property
    def _training_frames(self) -> list[Floats]:
        return on_all_cores(lambda row: self._frames(self._clips, row), self._train)

    @cached_property
    def _ubm(self) -> Gmm:
        with self._watcher.job("Training the UBM"):
            frames = np.vstack(self._training_frames)
            mixtures = max(1, min(self._setup.mixtures, len(frames) // FRAMES_A_MIXTURE))
            return train_ubm(frames[:: len(frames) // (mixtures * MOST_FRAMES_A_MIXTURE) + 1], mixtures)

    @cached_property
    def _extractor(self) -> IvectorExtractor:
        ubm = self._ubm
        with self._watcher.job("Training the i-vector extractor"):
            return IvectorExtractor(ubm, self._training_frames, max(2, min(RANK, len(self._train) // 4)))

    def _frames(self, clips: ClipSet, row: Row) -> Floats:
        samples = as_heard(clips.samples(row), self._setup)
        frames = cepstra(np.resize(samples, max(len(samples), RATE // 2)), CEPSTRA)
        return np.asarray(frames - frames.mean(axis=0), np.float32)  # which takes out most of the microphone
