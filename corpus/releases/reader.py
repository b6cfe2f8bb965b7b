"""A release on disk. docs/format.md describes its files."""

import csv
import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from corpus.tables import to_csv, unguarded
from schemas.config import FORMAT
from schemas.decisions import Style
from schemas.errors import InvalidValue, NotFound, UnreadableFile
from schemas.record import Record, explain
from schemas.release import SPLITS, Credit, Extract, Manifest, Rebuilt, Row

MANIFEST, CHECKSUMS, REBUILT, LOST_TRIALS = "release.json", "SHA256SUMS", "rebuilt.json", "lost-trials.txt"
EXTRACTS, CREDITS, FINGERPRINTS = "provenance/clips.csv", "provenance/sources.csv", "provenance/fingerprints"

Line = TypeVar("Line", bound=Record)


class Person(Record):
    """A line of `speakers.csv`."""

    speaker: str
    name: str
    gender: str | None = None
    consent: str | None = None


class Release:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().absolute()
        if not (self.root / MANIFEST).is_file():
            raise NotFound(f"{root} is no release: it has no {MANIFEST}. `voxcorpus release` makes one from a corpus.")
        self.manifest = _read_json(self.root / MANIFEST, Manifest)
        self.rebuilt = _read_json(self.root / REBUILT, Rebuilt) if (self.root / REBUILT).exists() else None

    @cached_property
    def listed(self) -> list[Row]:
        """Every clip that was released, with its split."""
        return [row for split in SPLITS for row in read_lines(self.root / f"{split}.csv", Row, split=split)]

    @cached_property
    def rows(self) -> list[Row]:
        """Less those that a rebuild could not find."""
        return self.found(self.listed)

    @cached_property
    def names(self) -> dict[str, str]:
        return {person.speaker: person.name for person in read_lines(self.root / "speakers.csv", Person)}

    @cached_property
    def extracts(self) -> dict[str, Extract]:
        """By path. A closed test set's clips have none."""
        return {extract.path: extract for extract in read_lines(self.root / EXTRACTS, Extract)}

    @cached_property
    def credits(self) -> dict[str, Credit]:
        return {credit.recording: credit for credit in read_lines(self.root / CREDITS, Credit)}

    def found(self, rows: list[Row]) -> list[Row]:
        return [row for row in rows if row.path not in self.rebuilt.lost_clips] if self.rebuilt else rows

    def about(self, row: Row) -> tuple[str | None, Style | None]:
        """The licence and style of a clip's source."""
        credit = self.credits[self.extracts[row.path].recording]
        return credit.licence, credit.style

    def audio(self, row: Row) -> Path:
        return self.root / row.path

    def require_audio(self) -> None:
        if self.manifest.links_only and not self.rebuilt:
            raise NotFound(f"{self.root} holds links and no audio. Fetch that first: voxcorpus rebuild {self.root}")

    def refuse_within(self, out: Path) -> None:
        if out.resolve().is_relative_to(self.root.resolve()):
            raise InvalidValue(f"out: {out} is inside the release, which never changes; name a folder elsewhere")


def read_lines(path: Path, kind: type[Line], **more: str) -> list[Line]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader, line = csv.reader(file), TypeAdapter(kind).validator.validate_python
            columns = next(reader, [])
            return [
                line(
                    {k: unguarded(v) if v[0] == "'" else v for k, v in zip(columns, cells, strict=False) if k and v}
                    | more
                )
                for cells in reader
                if cells
            ]
    except ValidationError as error:
        raise UnreadableFile(f"{path}, line {reader.line_num}: {explain(error)}") from None
    except (OSError, UnicodeError, csv.Error) as error:
        raise UnreadableFile(f"{path} is missing or damaged ({error}); `voxcorpus verify` checks the rest") from None


def lines_of(records: Iterable[Record], kind: type[Record], without: Sequence[str] = ()) -> str:
    return to_csv(map(vars, records), [column for column in kind.model_fields if column not in without])


def _read_json(path: Path, kind: type[Line]) -> Line:
    try:
        fields = json.loads(path.read_bytes())
        if fields.get("format", FORMAT) > FORMAT:
            raise ValueError(f"it is of format {fields['format']}, and this voxcorpus reads up to {FORMAT}; upgrade")
        return kind.checked(**fields)
    except (ValueError, InvalidValue, AttributeError, TypeError) as error:
        raise UnreadableFile(f"{path}: {error}") from None
