"""The systems under test: those that give each clip a vector, and GMM-UBM, which only scores trials."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Protocol

import numpy as np

from annotations.channels import middle, through_alaw
from annotations.samples import Floats, Ints, Mask, unit
from corpus.baselines.backends import Sides, cosines
from corpus.baselines.clipsets import Cache, ClipSet, vectors_in_corpus
from corpus.statistics import by_speaker
from corpus.store import Store
from corpus.watcher import Watcher
from schemas.evaluation import Setup
from schemas.release import Row

Vectors = Callable[[ClipSet, Sequence[Row]], Floats]
Scorer = Callable[[list[Row]], Floats]  # [enrolment, clip]


@dataclass(frozen=True)
class Trials:
    enrolments: list[list[Row]]  # the clips of each
    tests: list[Row]
    enrol: Ints  # for each trial, one of `enrolments`
    test: Ints
    is_target: Mask

    @classmethod
    def all_against_all(cls, train: Sequence[Row], tests: list[Row]) -> "Trials":
        """Each speaker's clips against every test clip, speaker by speaker in order of their ids."""
        speakers = dict(sorted(by_speaker(train).items()))
        enrol, test = np.divmod(np.arange(len(speakers) * len(tests)), max(len(tests), 1))
        numbers = {speaker: number for number, speaker in enumerate(speakers)}
        truth = np.array([numbers.get(row.speaker or "", -1) for row in tests], int)
        return cls(list(speakers.values()), tests, enrol, test, truth[test] == enrol)

    @property
    def enrolment_rows(self) -> list[Row]:
        return [row for rows in self.enrolments for row in rows]

    def sides(self, enrolled: Floats, tests: Floats) -> Sides:
        """From the vectors of `enrolment_rows` and of the tests."""
        sizes = np.array([len(rows) for rows in self.enrolments])
        means = np.add.reduceat(enrolled, np.cumsum(sizes) - sizes) / sizes[:, None]
        speakers = [rows[0].speaker or "" for rows in self.enrolments]
        return Sides(means.astype(np.float32), tests, self.enrol, self.test, speakers)

    def numbered_speakers(self, fewest: int) -> tuple[Ints, Ints] | None:
        """Each trial's two speakers, to resample. None if they are too few, or the trials' labels say otherwise."""
        names = [rows[0].speaker or "" for rows in self.enrolments] + [row.speaker or "" for row in self.tests]
        speakers, numbers = np.unique(names, return_inverse=True)
        enrolled, tested = numbers[self.enrol], numbers[len(self.enrolments) :][self.test]
        return None if len(speakers) < fewest or ((enrolled == tested) != self.is_target).any() else (enrolled, tested)


class System(Protocol):
    name: str
    closed_set: bool  # trained on some of the release's speakers

    def score(self, trials: Trials) -> Floats:
        """In its plainest way, which is fitted on no labels."""

    def scorer(self, enrolments: list[list[Row]]) -> Scorer:
        """The same scores, for every enrolment against every clip."""


class VectorSystem:
    def __init__(self, name: str, clips: ClipSet, vectors: Vectors, *, closed_set: bool = False) -> None:
        self.name, self._clips, self.vectors, self.closed_set = name, clips, vectors, closed_set

    def score(self, trials: Trials) -> Floats:
        return cosines(self.sides(trials))

    def scorer(self, enrolments: list[list[Row]]) -> Scorer:
        rows = {row.path: row for own in enrolments for row in own}
        vectors, numbers = self.vectors(self._clips, [*rows.values()]), {path: n for n, path in enumerate(rows)}
        means = unit(np.array([vectors[[numbers[row.path] for row in own]].mean(axis=0) for own in enrolments]))
        return lambda tests: means @ unit(self.vectors(self._clips, tests)).T

    def sides(self, trials: Trials) -> Sides:
        enrolled = trials.enrolment_rows
        return trials.sides(*np.split(self.vectors(self._clips, enrolled + trials.tests), [len(enrolled)]))


def as_heard(samples: Floats, setup: Setup) -> Floats:
    """The middle of a clip, if it is to be cropped, and through the telephone if that is asked for."""
    samples = middle(samples, setup.crop_s)
    return through_alaw(samples) if setup.alaw else samples


def cache_key(model: str, setup: Setup) -> str:
    """`collect` runs CAM++ in integers, so what a corpus gives is kept apart from the exact vectors."""
    changes = [*([f"{setup.crop_s:g}s"] if setup.crop_s else []), *["alaw"] * setup.alaw]
    return "-".join([model, *(changes or ["corpus"] * bool(setup.corpus and model == "campplus"))])


def cached(key: str, load: Callable[[], Callable[[Floats], Floats]], setup: Setup, watcher: Watcher) -> Vectors:
    """The vectors of a model that is loaded only if the cache, and the corpus if one is named, lack some."""
    stored = Cache(setup.cache, cache_key(key, setup))

    @cache
    def model() -> Callable[[Floats], Floats]:
        compute = load()
        return lambda samples: compute(as_heard(samples, setup))

    @cache
    def fill() -> None:
        if setup.corpus and not (setup.crop_s or setup.alaw):
            stored.add(vectors_in_corpus(Store(setup.corpus).open(), key, watcher))

    def vectors(clips: ClipSet, rows: Sequence[Row]) -> Floats:
        if stored.lacks(clips, rows):
            fill()
        return stored.get(clips, rows, model, watcher)

    return vectors


def load_whole(setup: Setup) -> Callable[[Floats], Floats]:
    """The embedder, for clips of any length."""
    from annotations.embedders import embed_whole, load_embedder

    return partial(embed_whole, load_embedder(setup.embedder, setup.models))


def embedder_system(clips: ClipSet, setup: Setup, watcher: Watcher) -> VectorSystem:
    from annotations.trained import card_of
    from corpus.computed import embedder_key

    vectors = cached(embedder_key(setup.embedder), partial(load_whole, setup), setup, watcher)
    trained = clips.taught(card_of(setup.embedder), clips.rows)
    return VectorSystem(Path(setup.embedder).name, clips, vectors, closed_set=trained)
