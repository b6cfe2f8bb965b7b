"""Trial lists. Enrolment is always from train, so no trial lies within a session, let alone a target trial."""

import random
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import islice
from statistics import median_low

from corpus.statistics import by_speaker
from schemas.release import SPLITS, Row

MOST_TARGETS = 200  # for one speaker in one list of pairs
NEAR_AGE = 10  # years


def speaker_trials(train: Sequence[Row], tests: Sequence[Row]) -> Iterator[str]:
    """The VoxCeleb-PT paper's: each speaker's mean against every clip. Unlabelled if the speaker is hidden."""
    ends = [(row.speaker, f" {row.name} TARGET\n", f" {row.name}{' NONTARGET' * bool(row.speaker)}\n") for row in tests]
    for speaker in sorted(by_speaker(train)):
        yield speaker.join(["", *(target if whose == speaker else other for whose, target, other in ends)])


def pair_trials(
    train: Sequence[Row], tests: Sequence[Row], *, hard: bool, seed: int, alike: Collection[tuple[str, str]] = ()
) -> Iterator[str]:
    """VoxCeleb's `1|0 enrol test`. Each speaker has as many impostors as targets, and as far as can be as many as the
    others have. Speakers who are `alike` may be one person, and are not each other's impostors."""
    rng, enrolled = random.Random(seed), by_speaker(train)
    tested = {speaker: rows for speaker, rows in by_speaker(tests).items() if speaker in enrolled}
    each = min(MOST_TARGETS, median_low([len(rows) * len(enrolled[s]) for s, rows in tested.items()] or [0]))

    @cache
    def near(gender: str | None, ages: tuple[int, int] | None) -> dict[str, list[Row]]:
        return {other: _near(own, gender, ages) for other, own in enrolled.items()}

    for speaker, rows in sorted(tested.items()):
        ages = [row.age for row in rows if row.age is not None]
        candidates = near(rows[0].gender, (min(ages), max(ages)) if ages else None) if hard else enrolled
        rivals = [
            own
            for other, own in candidates.items()
            if own and other != speaker and (speaker, other) not in alike and (other, speaker) not in alike
        ]
        count = min(each, len(rows) * len(enrolled[speaker]), len(rows) * sum(map(len, rivals)))
        for label, among in ((1, [enrolled[speaker]]), (0, rivals)):
            yield from (f"{label} {enrol.name} {test.name}\n" for enrol, test in _draw(among, rows, count, rng))


def identification_split(rows: Sequence[Row]) -> Iterator[str]:
    """As VoxCeleb's `iden_split.txt`: 1, 2 or 3 for train, val or test."""
    return (f"{SPLITS.index(row.split) + 1} {row.name}\n" for row in rows if row.split)


def _near(candidates: list[Row], gender: str | None, ages: tuple[int, int] | None) -> list[Row]:
    """Those of this gender, and near to both of these ages. Where the speaker's age is unknown, of any age."""
    if not gender or candidates[0].gender != gender:
        return []
    if not ages:
        return candidates
    low, high = max(ages) - NEAR_AGE, min(ages) + NEAR_AGE
    return [row for row in candidates if row.age is not None and low <= row.age <= high]


def _draw(among: list[list[Row]], tests: list[Row], count: int, rng: random.Random) -> list[tuple[Row, Row]]:
    """`count` different pairs, from each speaker `among` in turn."""
    chosen = rng.sample(among, min(len(among), count))
    lots = [(own, rng.sample(range(len(own) * len(tests)), min(len(own) * len(tests), count))) for own in chosen]
    drawn = ((own, lot[turn]) for turn in range(count) for own, lot in lots if turn < len(lot))
    return [(own[n // len(tests)], tests[n % len(tests)]) for own, n in islice(drawn, count)]
