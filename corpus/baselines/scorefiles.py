"""Lists of trials with scores, labels or both: in VoxSRC's form, in Kaldi's, or as a table with headings."""

import csv
import gzip
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas
from pandas.api.types import union_categoricals

from annotations.samples import Ints, Mask
from annotations.textfile import encoding_of
from corpus.atomic import replacing
from corpus.baselines.metrics import Scores
from corpus.tables import guarded, unguarded
from schemas.errors import InvalidValue, UnreadableFile
from schemas.speaker import speaker_id

_LABELS = dict.fromkeys(("1", "1.0", "target", "tgt", "true", "same", "yes"), True)
_LABELS |= dict.fromkeys(
    ("0", "0.0", "-1", "nontarget", "non-target", "non_target", "imp", "impostor", "false", "different", "no"), False
)
_HEADINGS = {
    "enrol": "enrol enroll enrolment enrollment enrol-file enroll-file ref ref-file reference model modelid speaker "
    "file1 utt1 path1 a left",
    "test": "test test-file com com-file probe segment segmentid file file2 utt2 path2 b right",
    "score": "score scores sc llr similarity cosine",
    "label": "label labels lab key target targettype is-target same truth",
}
_ROLES = {spelling: role for role, spellings in _HEADINGS.items() for spelling in spellings.split()}
_NUMBER = re.compile(r"[-+]?(\d*[.,]?\d+\.?(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
_HEAD_BYTES = 1 << 16
_AT_A_TIME = 500_000  # lines

Wanted = Literal["score", "label"]


@dataclass(frozen=True)
class TrialList:
    """Each name is held once, and trials hold its number: ten million pairs of names would fill the memory."""

    path: Path
    enrol_names: list[str]
    test_names: list[str]
    enrol: Ints
    test: Ints
    scores: Scores | None = None
    labels: Mask | None = None

    def name(self, trial: int) -> str:
        return f"{self.enrol_names[self.enrol[trial]]} {self.test_names[self.test[trial]]}"

    def scores_for(self, other: "TrialList") -> Scores:
        """In the other list's order. Raises `InvalidValue` unless both have the very same trials."""
        ours = self._keys(other)
        order = np.argsort(ours)
        places = order[np.searchsorted(ours, theirs := other._keys(other), sorter=order).clip(max=len(ours) - 1)]
        if len(missing := np.flatnonzero(ours[places] != theirs)):
            raise InvalidValue(f"{self.path} has no score for {_some(other, missing)} of {other.path}")
        if len(ours) > len(theirs):
            raise InvalidValue(f"{other.path} does not have {_some(self, np.setdiff1d(order, places))} of {self.path}")
        return np.asarray(np.asarray(self.scores)[places])

    def _keys(self, other: "TrialList") -> Ints:
        """A number for each trial, by the other list's names; negative if it has not both."""
        enrol = pandas.Index(other.enrol_names).get_indexer(self.enrol_names)[self.enrol]
        test = pandas.Index(other.test_names).get_indexer(self.test_names)[self.test]
        return np.where((enrol < 0) | (test < 0), -1, enrol * len(other.test_names) + test)


def read_trials(path: Path, wanted: Wanted) -> TrialList:
    """With the `wanted` column, and the other if it is there. A repeated trial or a NaN score is an error."""
    try:
        columns = _columns(path, wanted)
    except OSError as error:
        raise UnreadableFile(f"{path}: {error.strerror or error}") from None
    except (ValueError, EOFError, zlib.error) as error:  # pandas's ParserError and a wrong encoding are ValueErrors
        raise UnreadableFile(f"{path} is no list of trials: {str(error).strip()}") from None
    enrol, test = columns["enrol"], columns["test"]
    trials = TrialList(path, [*enrol.categories], [*test.categories], enrol.codes, test.codes)
    if len(short := np.flatnonzero((trials.enrol < 0) | (trials.test < 0))):
        raise UnreadableFile(f"{path}: trial {short[0] + 1} does not have two names")
    if (np.diff(np.sort(keys := trials._keys(trials))) == 0).any():
        raise InvalidValue(f"{path} repeats {_some(trials, np.flatnonzero(pandas.Series(keys).duplicated()))}")
    if "score" in columns:
        trials = replace(trials, scores=(scores := columns["score"]))
        if len(bad := np.flatnonzero(~np.isfinite(scores))):
            raise InvalidValue(f"{path}: the score is NaN, infinite or no number for {_some(trials, bad)}")
    if "label" in columns:
        labels = columns["label"]
        meanings = np.array([_LABELS.get(text.lower(), -1) for text in labels.categories] + [-1])[labels.codes]
        if len(bad := np.flatnonzero(meanings < 0)):
            raise InvalidValue(f"{path}: the label is neither 1 nor 0, target nor nontarget, for {_some(trials, bad)}")
        trials = replace(trials, labels=meanings == 1)
    return trials


def write_scores(path: Path, trials: TrialList, scores: Scores, labels: Mask | None = None) -> None:
    """As VoxSRC has them. With labels, or names that only a table can hold, as a table."""
    columns = {
        "score": scores,
        "enrol": pandas.Categorical.from_codes(trials.enrol, trials.enrol_names),
        "test": pandas.Categorical.from_codes(trials.test, trials.test_names),
    }
    odd = any(re.search(r'[\s",;]', name) or _NUMBER.fullmatch(name) for name in trials.enrol_names + trials.test_names)
    as_table = odd or labels is not None or ".csv" in path.suffixes
    frame = pandas.DataFrame(columns | ({} if labels is None else {"label": labels.astype(int)}))
    for side in ("enrol", "test") if as_table else ():
        frame[side] = frame[side].cat.rename_categories(guarded)
    with replacing(path) as draft:
        packing = "gzip" if path.suffix == ".gz" else None
        frame.to_csv(draft, sep="," if as_table else " ", header=as_table, index=False, compression=packing)


def _columns(path: Path, wanted: Wanted) -> dict[str, Any]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    encoding = encoding_of(head).replace("ascii", "utf-8")
    lines = head.decode(encoding, "ignore").splitlines()[: -1 if len(head) == _HEAD_BYTES else None]
    if not (last := next((line for line in reversed(lines) if line.strip(" \t,;")), None)):
        raise ValueError("it is empty")
    separator = next((each for each in "\t;|," if last.count(each) >= 2), " ")
    lines = [" ".join(line.split()) for line in lines] if separator == " " else lines
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]
    skipped, roles = _by_headings(rows) or _by_content(rows, wanted)
    if wanted not in roles:
        raise ValueError(f"it has no column of {wanted}s")
    texts = {role: number for role, number in roles.items() if role != "score"}
    parts = defaultdict(list)
    with pandas.read_csv(
        path,
        sep=r"\s+" if separator == " " else separator,
        header=None,
        skiprows=skipped,
        encoding=encoding,
        skipinitialspace=True,
        keep_default_na=False,
        na_values=[""],
        dtype=dict.fromkeys(texts.values(), object),  # or speaker 0135 would be the number 135
        compression="gzip" if path.suffix == ".gz" else None,
        chunksize=_AT_A_TIME,
        low_memory=False,
    ) as chunks:
        for chunk in (chunk.dropna(how="all") for chunk in chunks):
            if max(roles.values()) >= len(chunk.columns):
                raise ValueError("its first trial has fewer cells than there are columns")
            for role, number in roles.items():
                parts[role].append(_named(chunk[number]) if role in texts else _numbers(chunk[number]))
    if not any(map(len, parts["enrol"])):
        raise ValueError("it has only headings")
    return {role: (union_categoricals if role in texts else np.concatenate)(own) for role, own in parts.items()}


def _named(column: Any) -> Any:
    codes, spellings = pandas.factorize(column)
    tidy, names = pandas.factorize(np.array([unguarded(text.strip()) for text in spellings], object))
    return pandas.Categorical.from_codes(np.append(tidy, -1)[codes], pandas.Index(names, object))


def _numbers(column: Any) -> Scores:
    numbers = (
        column if column.dtype.kind in "fi" else pandas.to_numeric(column.astype(str).str.replace(",", "."), "coerce")
    )
    return np.asarray(numbers, float)


def _by_headings(rows: list[list[str]]) -> tuple[int, dict[str, int]] | None:
    for number, row in enumerate(rows[:30], 1):
        roles = {role: column for column, cell in enumerate(row) if (role := _ROLES.get(speaker_id(cell)))}
        if {"enrol", "test"} < roles.keys() and not any(map(_NUMBER.fullmatch, row)):
            return number, roles
    return None


def _by_content(rows: list[list[str]], wanted: Wanted) -> tuple[int, dict[str, int]]:
    """Names may be numbers too, as LibriSpeech's speakers are; but scores have fractions, and labels two values."""
    usable = [
        number for number, row in enumerate(rows) if len(row) > 2 and any(map(_is_value, row)) and row[0][:1] != "#"
    ]
    if not usable or (width := len(rows[usable[0]])) > 4:
        raise ValueError("write 'score enrol test' or 'enrol test score' on each line, or give the columns headings")
    columns = list(zip(*(rows[number] for number in usable if len(rows[number]) == width), strict=True))

    def share(column: int, test: Any) -> float:
        return float(np.mean([bool(test(cell.lower())) for cell in columns[column]]))

    def likeness(role: str, column: int) -> float:
        if role == "label":
            return share(column, _LABELS.__contains__) + share(column, lambda cell: cell in _LABELS and cell.isalpha())
        return share(column, _NUMBER.fullmatch) + share(
            column, lambda cell: _NUMBER.fullmatch(cell) and not cell.isdigit()
        )

    roles, left = {}, list(range(width))
    for role in ("label", "score") if width == 4 else (wanted,):
        best, second = sorted(
            left if width == 4 and role == "label" else (left[0], left[-1]), key=lambda c: -likeness(role, c)
        )[:2]
        if likeness(role, best) < 0.5:
            raise ValueError(f"it has no column of {role}s")
        if likeness(role, best) == likeness(role, second):
            raise ValueError(
                f"columns {best + 1} and {second + 1} could both be the {role}s; give the columns headings"
            )
        roles[role] = left.pop(left.index(best))
    return usable[0], roles | {"enrol": left[0], "test": left[1]}


def _is_value(cell: str) -> bool:
    return cell.lower() in _LABELS or bool(_NUMBER.fullmatch(cell))


def _some(trials: TrialList, which: Ints) -> str:
    return f"the trial '{trials.name(which[0])}'" + (f" and {len(which) - 1} more" if len(which) > 1 else "")
