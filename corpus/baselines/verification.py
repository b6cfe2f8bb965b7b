"""Verification: is this clip that speaker's? Nothing is fitted or chosen on the clips under test."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from corpus.baselines import backends, fusion
from corpus.baselines.backends import Backends
from corpus.baselines.clipsets import ClipSet
from corpus.baselines.metrics import Curve, Scores, intervals
from corpus.baselines.systems import System, Trials, VectorSystem
from corpus.baselines.vectorfiles import plain_name
from corpus.statistics import age_range, by_speaker
from schemas.errors import InvalidValue, Unsupported
from schemas.evaluation import Detection, Group, SystemResult, Verification
from schemas.release import Row

FUSED = ("cosine", "as-norm", "plda")
FUSIONS = ("average-fusion", "optimum-fusion")
BACKENDS = (*backends.PLAIN, *backends.FITTED, *backends.FOREIGN, *FUSIONS)
FEWEST_TARGETS = 10  # to calibrate on, or to give a group an EER
FEWEST_RESAMPLED = 5  # speakers

_GROUPS: dict[str, Callable[[Row], str]] = {
    "gender": lambda row: row.gender or "unknown",
    "age": lambda row: age_range(row.age),
    "duration": lambda row: ("2 s or less", "2 to 4 s", "4 to 8 s", "over 8 s")[bisect_left((2, 4, 8), row.duration)],
}


def trials_in(path: Path, clips: ClipSet, lost: Sequence[str] = ()) -> Trials:
    """From a list in which each enrolment is a clip or a training speaker. Trials of `lost` clips drop out."""
    from corpus.baselines.scorefiles import read_trials

    listed = read_trials(path, "label")
    known = {plain_name(row.path): [row] for row in clips.rows} | by_speaker(clips.split("train"))
    gone = {plain_name(path) for path in lost} | (clips.names.keys() - known.keys() if lost else set())
    names = [[plain_name(name) for name in side] for side in (listed.enrol_names, listed.test_names)]
    if unknown := [name for side in names for name in side if name not in known and name not in gone]:
        raise InvalidValue(f"{path}: {unknown[0]} is neither a clip of the release nor a speaker in its training set")
    if speakers := [name for name in names[1] if "/" not in name]:
        raise InvalidValue(f"{path}: {speakers[0]} is a speaker, and the second name of a trial must be a clip")
    there = [np.array([name in known for name in side]) for side in names]
    kept = there[0][listed.enrol] & there[1][listed.test]
    (enrolments, enrol), (tests, test) = (
        np.unique(side[kept], return_inverse=True) for side in (listed.enrol, listed.test)
    )
    rows = [known[names[0][n]] for n in enrolments], [known[names[1][n]][0] for n in tests]
    return Trials(*rows, enrol, test, np.asarray(listed.labels)[kept])


def untested(rows: Sequence[Row], trials: Trials) -> list[Row]:
    """Those that may be fitted on: none of a session that is under test."""
    sessions = {row.session for row in trials.tests}
    return [row for row in rows if row.session not in sessions]


class Verifier:
    """`other` is another corpus with the rows to fit back ends on. Calibration and fusion are fitted on the val set."""

    def __init__(self, clips: ClipSet, trials: Trials, other: tuple[ClipSet, list[Row]] | None = None) -> None:
        Curve(np.zeros(len(trials.enrol), np.float32), trials.is_target)  # raises unless there are both kinds
        self._clips, self._trials, self._other = clips, trials, other
        self._train = untested(clips.split("train"), trials)
        development = Trials.all_against_all(self._train, untested(clips.split("val"), trials))
        enough = FEWEST_TARGETS <= development.is_target.sum() < len(development.enrol)
        self._sets = [trials, development] if enough else [trials]
        self.notes = (
            [] if enough else ["The val set is too small to calibrate on: there is no actual DCF, Cllr or fusion."]
        )

    def verify(
        self, systems: Sequence[System], backend: str | None, protocol: str, pairs: dict[str, Trials]
    ) -> Verification:
        """The headline is the first system with this back end. With none it is plain, and all the others run too."""
        if backend not in (None, *BACKENDS):
            raise InvalidValue(f"backend: {backend!r} is not one of {', '.join(BACKENDS)}")
        found = [(system, name, scores) for system in systems for name, scores in self._scores(system, backend)]
        results = [self._result(*each) for each in found]
        scores = found[0][2][0]
        spread = self._intervals(scores)
        return Verification(
            **dict(results[0]),
            protocol=protocol,
            eer_interval=spread and spread.pop("eer"),
            min_dcf_interval=spread,
            groups=tuple(self._groups(scores)),
            pairs={
                name: _plainly(systems[0], trials) for name, trials in pairs.items() if 0 < trials.is_target.mean() < 1
            },
            systems=tuple(results),
            notes=tuple(dict.fromkeys(self.notes)),
        )

    def _scores(self, system: System, wanted: str | None) -> Iterator[tuple[str, list[Scores]]]:
        """On the trials under test, and on the val set's if there are enough."""
        if not isinstance(system, VectorSystem):
            yield "likelihood-ratio", [system.score(trials) for trials in self._sets]
            return
        sides, own = [system.sides(trials) for trials in self._sets], system.vectors(self._clips, self._train)
        fitting = self._other or (self._clips, self._train)
        fitted = Backends(
            system.vectors(*fitting) if self._other else own, [row.speaker or "" for row in fitting[1]], own
        )
        done: dict[str, list[Scores]] = {}

        def scores(name: str) -> list[Scores]:
            if name in FUSIONS:
                if len(sides) < 2:
                    raise Unsupported("fusion takes a val set")
                test, val = (np.stack(columns, axis=1) for columns in zip(*map(scores, FUSED), strict=True))
                weigh = fusion.average(val) if name == FUSIONS[0] else fusion.optimum(val, self._sets[1].is_target)
                return [weigh(test), weigh(val)]
            if name in backends.FOREIGN and not self._other:
                raise Unsupported(f"{name} takes another corpus to fit on (--train)")
            return done.get(name) or done.setdefault(name, [fitted.score(name, each) for each in sides])

        for name in [wanted] if wanted else (name for name in BACKENDS if self._other or name not in backends.FOREIGN):
            try:
                yield name, scores(name)
            except Unsupported as error:
                if wanted:
                    raise
                self.notes.append(f"Some back ends did not run: {error}.")

    def _result(self, system: System, backend: str, scores: list[Scores]) -> SystemResult:
        calibration = None
        if len(scores) > 1:
            weights, bias = fusion.optimum(scores[1][:, None], self._sets[1].is_target)
            calibration = float(weights[0]), bias
        curve = Curve(scores[0], self._trials.is_target)
        on_own = backend in (*FUSIONS, *backends.FOREIGN, "adapted") or (backend in backends.FITTED and not self._other)
        return SystemResult(
            **dict(curve.summary(calibration)),
            embedder=system.name,
            backend=backend,
            closed_set=on_own or system.closed_set,
            uses_test_pairs=backend == "t-sne",
            det=curve.det(),
        )

    def _intervals(self, scores: Scores) -> dict[str, tuple[float, float]] | None:
        if not (speakers := self._trials.numbered_speakers(FEWEST_RESAMPLED)):
            self.notes.append(f"Intervals take {FEWEST_RESAMPLED} speakers, and labels that agree with the release's.")
            return None
        return intervals(scores, *speakers)

    def _groups(self, scores: Scores) -> Iterator[Group]:
        """By what is known of the test clip."""
        for by, group_of in _GROUPS.items():
            names, numbers = np.unique([group_of(row) for row in self._trials.tests], return_inverse=True)
            for number, name in enumerate(names.tolist() if len(names) > 1 else ()):
                is_target = self._trials.is_target[within := (numbers == number)[self._trials.test]]
                if FEWEST_TARGETS <= (targets := int(is_target.sum())) < len(is_target):
                    yield Group(
                        by=by,
                        group=name,
                        trials=len(is_target),
                        targets=targets,
                        eer=Curve(scores[within], is_target).eer(),
                    )


def _plainly(system: System, trials: Trials) -> Detection:
    return Curve(system.score(trials), trials.is_target).summary()
