"""Identification: which of the enrolled speakers is this, if any?"""

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np

from annotations.samples import Floats, Ints
from corpus.baselines.systems import System
from corpus.statistics import by_speaker
from schemas.errors import Unsupported
from schemas.evaluation import Identification, OpenSet, Ranking
from schemas.release import Row

OPEN_SET_FOLDS = 3  # each third of the speakers is unknown in turn
FEWEST_IN_OPEN_SET = 6  # speakers
FIRST = 10


class _Grid(NamedTuple):
    scores: Floats  # [test, speaker]
    truth: Ints
    rows: list[Row]


def identify(
    system: System, train: list[Row], tests: list[Row], val: list[Row], draws: Iterable[tuple[list[Row], list[Row]]]
) -> Identification:
    """`draws` are the training and test rows of the Speech Trax protocol. The open set's threshold is from `val`."""
    grid, notes, trax = _grid(system, train, tests), [], {}
    if strangers := len(tests) - len(grid.rows):
        notes.append(f"{strangers} test clips are left out, since their speakers have no training clips.")
    grids = (_grid(system, *draw) for draw in draws if len(by_speaker(draw[0])) > 1 and draw[1])  # one at a time
    if drawn := [(_ranking(each.scores, each.truth), _per_session(each)) for each in grids]:
        trax = {"per clip": _mean([clips for clips, _ in drawn]), "per session": _mean([own for _, own in drawn])}
    else:
        notes.append("No Speech Trax protocol: it takes two speakers with 30 s to train on and a session to spare.")
    speakers, open_set = grid.scores.shape[1], None
    if speakers >= FEWEST_IN_OPEN_SET and len(by_speaker(val).keys() & by_speaker(train)) >= OPEN_SET_FOLDS:
        open_set = _open_set(grid, _grid(system, train, val))
    else:
        notes.append(f"No open set: it takes {FEWEST_IN_OPEN_SET} speakers, and a val set to choose its threshold on.")
    return Identification(
        **dict(_ranking(grid.scores, grid.truth)),
        speakers=speakers,
        per_session=_per_session(grid),
        speech_trax=trax,
        open_set=open_set,
        notes=tuple(notes),
    )


def _grid(system: System, train: list[Row], tests: list[Row]) -> _Grid:
    speakers = dict(sorted(by_speaker(train).items()))
    if len(speakers) < 2 or not (rows := [row for row in tests if row.speaker in speakers]):
        raise Unsupported("it takes two speakers with training clips, and a test clip of one of them")
    truth = np.searchsorted([*speakers], [row.speaker or "" for row in rows])
    return _Grid(system.scorer([*speakers.values()])(rows).T, truth, rows)


def _ranking(scores: Floats, truth: Ints) -> Ranking:
    own = scores[np.arange(len(truth)), truth]
    rivals = np.where(np.arange(scores.shape[1]) == truth[:, None], -np.inf, scores)
    ahead = (rivals >= own[:, None]).sum(axis=1)  # a tie counts against
    figures = []
    for within in (1, FIRST):
        guesses = np.where(ahead < within, truth, rivals.argmax(axis=1))
        right, guessed, asked = (
            np.bincount(each, minlength=scores.shape[1]) for each in (truth[guesses == truth], guesses, truth)
        )
        figures += [100 * float((right / np.maximum(total, 1))[asked > 0].mean()) for total in (guessed, asked)]
    names = ("precision", "recall", "precision_at_10", "recall_at_10")
    return Ranking(
        tests=len(truth), accuracy=100 * float((ahead == 0).mean()), **dict(zip(names, figures, strict=True))
    )


def _per_session(grid: _Grid) -> Ranking:
    """By the sum of the scores of a speaker's clips in a session."""
    _, first, sessions = np.unique([f"{row.speaker}/{row.session}" for row in grid.rows], True, True)
    sums = np.array([np.bincount(sessions, scores) for scores in grid.scores.T], np.float32).T
    return _ranking(sums, grid.truth[first])


def _mean(rankings: list[Ranking]) -> Ranking:
    means = {field: fmean(getattr(ranking, field) for ranking in rankings) for field in Ranking.model_fields}
    return Ranking.checked(**means | {"tests": round(means["tests"])})


def _open_set(test: _Grid, val: _Grid) -> OpenSet:
    best, right, known = _with_unknowns(val)
    thresholds = np.quantile(best, np.linspace(0, 1, 200))
    accuracies = np.array([np.where(best >= threshold, right, ~known).mean() for threshold in thresholds])
    threshold = float(np.median(thresholds[accuracies == accuracies.max()]))
    best, right, known = _with_unknowns(test)
    named = best >= threshold
    return OpenSet(
        accuracy=100 * np.where(named, right, ~known).mean(),
        named_rightly=100 * (named & right)[known].mean(),
        named_wrongly=100 * (named & ~right)[known].mean(),
        false_alarms=100 * named[~known].mean(),
        threshold=threshold,
    )


def _with_unknowns(grid: _Grid) -> tuple[np.ndarray, ...]:
    """For each clip in each fold: the best score, whether that is its own speaker's, and whether they are enrolled."""
    folds = []
    for fold in range(OPEN_SET_FOLDS):
        enrolled = np.arange(grid.scores.shape[1]) % OPEN_SET_FOLDS != fold
        scores = np.where(enrolled, grid.scores, -np.inf)
        folds.append((scores.max(axis=1), scores.argmax(axis=1) == grid.truth, enrolled[grid.truth]))
    return tuple(map(np.concatenate, zip(*folds, strict=True)))
