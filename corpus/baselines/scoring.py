"""Scoring, fusing and grading files that anybody's system wrote."""

import re
from pathlib import Path

import numpy as np

from annotations.textfile import read_text
from corpus.baselines import fusion
from corpus.baselines.metrics import Curve
from corpus.baselines.scorefiles import TrialList, read_trials, write_scores
from corpus.baselines.vectorfiles import plain_name
from corpus.tables import read_table
from schemas.errors import InvalidValue, UnreadableFile
from schemas.evaluation import Detection, Fused, Grade
from schemas.speaker import speaker_id

_ANSWERS = {"path": "path file filename clip utterance id test", "speaker": "speaker speaker-id label prediction name"}


def score_file(path: Path, key: Path | None) -> Detection:
    trials = read_trials(path, "score")
    truth = _truth(trials, key)
    scores = trials.scores_for(truth) if key else np.asarray(trials.scores)
    return Curve(scores, np.asarray(truth.labels)).summary(calibration=(1, 0))


def fuse_files(paths: list[Path], fit: list[Path], key: Path | None, out: Path) -> Fused:
    """The average; or with `fit`, each system's scores on development trials, the optimum. `key` labels those."""
    if fit and len(fit) != len(paths):
        raise InvalidValue(f"fit: give one for each system, in the same order: {len(paths)}, not {len(fit)}")
    if key and not fit:
        raise InvalidValue(
            "key: it labels the scores given with --fit. Weights are never fitted on the trials to fuse."
        )
    if out.resolve() in [path.resolve() for path in (*paths, *fit, key or out.parent)]:
        raise InvalidValue(f"out: {out} is one of the inputs")
    systems = [read_trials(path, "score") for path in paths]
    scores = np.stack([system.scores_for(systems[0]) for system in systems], axis=1)
    if fit:
        development = [read_trials(path, "score") for path in fit]
        truth = _truth(development[0], key)
        weigh = fusion.optimum(
            np.stack([each.scores_for(truth) for each in development], axis=1), np.asarray(truth.labels)
        )
    else:
        weigh = fusion.average(scores)
    write_scores(out, systems[0], weigh(scores), systems[0].labels)
    return Fused.checked(
        file=out,
        method="optimum" if fit else "average",
        weights=weigh.weights.tolist(),
        bias=weigh.bias,
        trials=len(scores),
    )


def grade_file(path: Path, key: Path) -> Grade:
    """Somebody's speaker for each clip of a closed test set, against its key."""
    truth, answers = _speakers(key / "test.csv" if key.is_dir() else key), _speakers(path)
    for these, those, problem in (
        (truth, answers, "has no speaker for"),
        (answers, truth, "names a clip that the key has not:"),
    ):
        if odd := sorted(these.keys() - those.keys()):
            raise InvalidValue(f"{path} {problem} {odd[0]}" + f", and {len(odd) - 1} more" * (len(odd) > 1))
    right = sum(speaker_id(answers[name]) == speaker_id(speaker) for name, speaker in truth.items())
    return Grade(accuracy=100 * right / len(truth), right=right, clips=len(truth))


def _truth(trials: TrialList, key: Path | None) -> TrialList:
    if key:
        return read_trials(key / "test-speakers.txt" if key.is_dir() else key, "label")
    if trials.labels is None:
        raise InvalidValue(f"{trials.path} does not say which trials are targets; name the file that does with --key")
    return trials


def _speakers(path: Path) -> dict[str, str]:
    """From a table, or from lines of `file speaker`."""
    try:
        rows = read_table(path, _ANSWERS, needed=[{"path"}, {"speaker"}])
        pairs = [(number, cells.get("path", ""), cells.get("speaker", "unknown")) for number, cells in rows]
    except UnreadableFile:
        lines = (re.split(r"[\s,;]+", line.strip(), maxsplit=1) for line in read_text(path).split("\n"))
        pairs = [(number, fields[0], fields[-1]) for number, fields in enumerate(lines, 1) if len(fields) == 2]
    found: dict[str, str] = {}
    for number, name, speaker in pairs:
        if (name := plain_name(name).removeprefix("closed/")) in found:
            raise InvalidValue(f"{path}, row {number}: {name} is there twice")
        found[name] = speaker
    if not found:
        raise UnreadableFile(f"{path} has neither the columns path and speaker, nor lines of 'file speaker'")
    return found
