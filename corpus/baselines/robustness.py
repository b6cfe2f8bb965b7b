"""Verification with test clips that are short, noisy, distant or from a telephone. Enrolment stays clean and whole."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product

import numpy as np

from annotations.augmentation import VERSION, in_condition, rng_of
from annotations.channels import middle
from annotations.detectors import by_energy, by_network
from annotations.samples import Floats
from annotations.sounds import Sounds
from annotations.trained import ENHANCERS, Enhancer, card_of
from corpus.baselines.backends import cosines
from corpus.baselines.clipsets import Cache, ClipSet
from corpus.baselines.metrics import Curve, interval_of, intervals_of, resampled
from corpus.baselines.systems import Trials, load_whole
from corpus.baselines.verification import FEWEST_RESAMPLED
from corpus.computed import embedder_key
from corpus.watcher import Watcher
from schemas.errors import InvalidValue, Unavailable
from schemas.evaluation import Setup
from schemas.release import Row
from schemas.robustness import CONDITIONS, CUTS_S, LENGTHS_S, Cell, Condition, Detector, Method, Robustness


class Listener:
    """Gives clips' vectors in a condition, as [clip, detector, length, dimension]."""

    def __init__(self, clips: ClipSet, setup: Setup, watcher: Watcher) -> None:
        self._clips, self._setup, self._watcher = clips, setup, watcher
        self.sounds, self._load = Sounds(setup.sounds, "testing"), cache(lambda: load_whole(setup))
        self.detectors: dict[Detector, Callable[[Floats], Floats]] = {"energy": by_energy}
        self.notes = list(self.sounds.notes)
        try:
            self.detectors["neural"] = by_network(setup.models)
        except Unavailable as error:
            self.notes.append(f"Neural speech detection did not run. {error}")

    def __call__(self, rows: Sequence[Row], condition: Condition, lengths_s: Sequence[int | None]) -> Floats:
        def hear(embed: Callable[[Floats], Floats], samples: Floats) -> Floats:
            heard = in_condition(samples, condition, self.sounds, rng_of(samples))
            speech = [detect(heard) for detect in self.detectors.values()]
            once = cache(lambda data: embed(np.frombuffer(data, np.float32)))  # a short clip is the same whole and cut
            return np.array([[once(middle(own, seconds).tobytes()) for seconds in lengths_s] for own in speech])

        sounds = [self.sounds.key] if condition in ("noisy", "far-field") else []
        names = [embedder_key(self._setup.embedder), condition, *sounds, *self.detectors, *lengths_s, VERSION]
        stored = Cache(self._setup.cache, "-".join(map(str, names)))
        return stored.get(self._clips, rows, lambda: partial(hear, self._load()), self._watcher, f"{condition} clips")


def robustness(clips: ClipSet, trials: Trials, protocol: str, setup: Setup, watcher: Watcher) -> Robustness:
    if setup.vectors or setup.crop_s or setup.alaw or setup.train or setup.backend:
        raise InvalidValue("robustness: it takes none of --vectors, --crop, --alaw, --train and --backend")
    Curve(np.zeros(len(trials.enrol), np.float32), trials.is_target)  # raises unless there are both kinds
    enhancers, listen = _enhancers(setup), Listener(clips, setup, watcher)
    enrolled = listen(trials.enrolment_rows, "clean", [None])[:, :, 0]
    table = _Table(trials)
    for condition in CONDITIONS:
        tests = listen(trials.tests, condition, LENGTHS_S)
        for (length, seconds), (number, detector) in product(enumerate(LENGTHS_S), enumerate(listen.detectors)):
            for method, scores in scores_of(trials, enrolled[:, number], tests[:, number, length], enhancers):
                table.add(condition, seconds, detector, method, scores)

    cards = [card for card in (card_of(setup.embedder), *(each.card for each in enhancers.values())) if card]
    heard = [kind for kind, digest in listen.sounds.digests.items() if any(digest in card.sounds for card in cards)]
    short = np.mean([row.duration <= CUTS_S[-1] for row in trials.tests])
    notes = {
        "Enhancement is compared with --enhancers DIR, which the command enhance writes.": not enhancers,
        "The enhancers learnt from some of these speakers, so their figures are closed-set.": any(
            clips.taught(each.card, trials.enrolment_rows) for each in enhancers.values()
        ),
        f"Training heard the same {' and '.join(heard)}, which flatters it. Test with other sounds.": heard,
        f"{short:.0%} of the test clips last no more than {CUTS_S[-1]} s.": short >= 0.5,
        f"Intervals take {FEWEST_RESAMPLED} speakers, and labels that agree with the release's.": not table.speakers,
    }
    return Robustness(
        eer=table.cells[0].eer,
        min_dcf=table.cells[0].min_dcf,
        protocol=protocol,
        trials=len(trials.enrol),
        targets=int(trials.is_target.sum()),
        speakers=len({row.speaker for row in trials.tests}),
        cells=tuple(table.cells),
        notes=(*listen.notes, *(note for note, holds in notes.items() if holds)),
    )


def scores_of(
    trials: Trials, enrolled: Floats, tests: Floats, enhancers: dict[Method, Enhancer]
) -> Iterator[tuple[Method, Floats]]:
    """Cosines without enhancement and with each kind, then the sum of those two after z-norm."""
    yield "none", cosines(trials.sides(enrolled, tests))
    normalised = []
    for method, enhance in enhancers.items():
        scores = cosines(sides := trials.sides(enhance(enrolled), enhance(tests)))
        means, deviations = enhance.against_cohort(sides.enrolments)
        normalised.append((scores - means[sides.enrol]) / deviations[sides.enrol])
        yield method, scores
    if normalised:
        yield "ensemble", np.sum(normalised, axis=0)


class _Table:
    def __init__(self, trials: Trials) -> None:
        self._is_target, self.speakers = trials.is_target, trials.numbered_speakers(FEWEST_RESAMPLED)
        self._eers: dict[tuple[object, ...], Floats] = {}  # in each resampling, and all cells share those
        self.cells: list[Cell] = []

    def add(self, condition: Condition, seconds: int | None, by: Detector, method: Method, scores: Floats) -> None:
        found, spread, change = Curve(scores, self._is_target).summary(), None, None
        if self.speakers:
            draws = resampled(scores, *self.speakers)
            plain = self._eers.get((condition, seconds, "energy" if method == "none" else by, "none"))
            self._eers[condition, seconds, by, method] = draws[:, 0]
            spread, change = intervals_of(draws), None if plain is None else interval_of(draws[:, 0] - plain)
        self.cells.append(
            Cell(
                condition=condition,
                seconds=seconds,
                detector=by,
                enhancement=method,
                eer=found.eer,
                min_dcf=found.min_dcf,
                eer_interval=spread.pop("eer") if spread else None,
                min_dcf_interval=spread,
                change_interval=change,
            )
        )


def _enhancers(setup: Setup) -> dict[Method, Enhancer]:
    found = {name: Enhancer(setup.enhancers / f"{name}.onnx") for name in ENHANCERS} if setup.enhancers else {}
    for enhancer in found.values():
        if enhancer.card.base_key != embedder_key(setup.embedder):
            raise InvalidValue(f"enhancers: they are for {enhancer.card.base} as it was then; give that as --embedder")
    return found
