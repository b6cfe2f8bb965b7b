"""The corpus folder. docs/format.md describes its files."""

import hashlib
import shutil
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from annotations.hashes import sha256_of
from corpus.atomic import replacing, write_bytes, write_text
from schemas.config import FORMAT, Config
from schemas.decisions import Decision
from schemas.errors import InvalidValue, NotFound, UnreadableFile
from schemas.forgotten import Forgotten
from schemas.intake import Attachment, Intake, Recording
from schemas.record import Record, explain
from schemas.results import Results, Summary

CONFIG, INTAKE, DECISIONS, FORGOTTEN = "corpus.toml", "intake.jsonl", "decisions.jsonl", "forgotten.jsonl"
LOGS: dict[str, Any] = {INTAKE: Intake, DECISIONS: Decision, FORGOTTEN: Forgotten}
DEFAULT_FOLDER = "my-corpus"
RESULTS, SUMMARY = "results.json", "summary.json"

Stored = TypeVar("Stored", bound=Summary)

_FOR_GIT = {
    ".gitignore": "computed/\nwav/\nrecordings/*/audio.flac\nrecordings/*/video-*\n*.part\n.lock\n",
    ".gitattributes": "recordings/** -text\n",  # captions go by their hash, which other line ends would change
}


def nearest_corpus() -> Path:
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / CONFIG).is_file()), here / DEFAULT_FOLDER)


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().absolute()
        self.computed = self.root / "computed"
        self.takes = self.root / "takes"  # by participant: a study's sessions that are still being recorded
        self.lock = FileLock(self.root / ".lock")  # held by whoever changes a log, the config or the results
        self._recordings: dict[str, Recording] = {}  # which never change

    def open(self) -> Self:
        self.require().config()
        return self

    def require(self) -> Self:
        if not self.exists():
            raise NotFound(f"There is no corpus in {self.root}. Name one with --corpus, or start one with `collect`.")
        return self

    def exists(self) -> bool:
        return (self.root / CONFIG).is_file()

    def create(self, config: Config) -> None:
        """Make the corpus, unless it is there."""
        if not self.exists():
            for name in ("wav", "computed", "recordings", "clips.csv"):
                if (self.root / name).exists() and not self.exists():
                    raise InvalidValue(f"{self.root} is no corpus and has its own {name}; choose another folder")
            self.root.mkdir(parents=True, exist_ok=True)
            with self.lock:
                for name, text in _FOR_GIT.items():
                    if not (self.root / name).exists():
                        write_text(self.root / name, text)
                if not self.exists():
                    self.configure(config)

    def config(self) -> Config:
        path = self.root / CONFIG
        try:
            fields = tomllib.loads(path.read_text("utf-8-sig"))
            if isinstance(version := fields.get("format"), int) and version > FORMAT:
                raise ValueError(
                    f"it is of format {version} and this voxcorpus reads up to {FORMAT}; upgrade voxcorpus"
                )
            return Config.checked(**fields)
        except (ValueError, InvalidValue) as error:
            raise UnreadableFile(f"{path}: {error}") from None

    def configure(self, config: Config) -> None:
        """Write the config, keeping any comments that people have added to the file."""
        import tomlkit

        def update(table: Any, fields: dict[str, Any]) -> None:
            for key in set(table) - set(fields):
                del table[key]
            for key, value in fields.items():
                if isinstance(value, dict) and key in table:
                    update(table[key], value)
                elif table.get(key) != value:
                    table[key] = value

        with self.lock:
            document = tomlkit.parse((self.root / CONFIG).read_text("utf-8-sig") if self.exists() else "")
            update(document, config.model_dump(mode="json", exclude_none=True))
            write_text(self.root / CONFIG, tomlkit.dumps(document), durable=True)

    def intake(self) -> list[Intake]:
        return self._read_log(INTAKE)

    def decisions(self) -> list[Decision]:
        return self._read_log(DECISIONS)

    def forgotten(self) -> list[Forgotten]:
        return self._read_log(FORGOTTEN)

    def take_in(self, entries: Sequence[Intake]) -> None:
        self.append(INTAKE, entries)

    def decide(self, decisions: Sequence[Decision]) -> None:
        self.append(DECISIONS, decisions)

    def folder(self, recording: str) -> Path:
        return self.root / "recordings" / recording

    def audio(self, recording: str) -> Path:
        return self.folder(recording) / "audio.flac"

    def recording(self, recording: str) -> Recording:
        path = self.folder(recording) / "recording.json"
        try:
            if recording not in self._recordings:
                self._recordings[recording] = Recording.model_validate_json(path.read_bytes())
            return self._recordings[recording]
        except FileNotFoundError:
            raise UnreadableFile(f"{path} is missing, though {INTAKE} names it; restore it from a copy") from None
        except ValidationError as error:
            raise UnreadableFile(f"{path}: {explain(error)}") from None

    def add_recording(self, recording: Recording, audio: Path) -> None:
        """Move decoded audio in. If the same samples came in before, what was said of them then stands."""
        folder = self.folder(recording.id)
        folder.mkdir(parents=True, exist_ok=True)
        with self.lock:
            if not self.audio(recording.id).exists():
                with replacing(self.audio(recording.id), durable=True) as draft:
                    audio.replace(draft)
                self.vouch_for(recording.id)
            if not (folder / "recording.json").exists():
                write_text(
                    folder / "recording.json",
                    recording.model_dump_json(indent=2, exclude_none=True) + "\n",
                    durable=True,
                )

    def discard(self, recording: str) -> None:
        for folder in (self.computed / recording, self.folder(recording)):
            if folder.exists():
                shutil.rmtree(folder)

    def vouch_for(self, recording: str) -> None:
        """Note that the audio file holds the right samples. Hashing its bytes is 30 times faster than decoding it."""
        write_text(self.computed / recording / "audio.sha256", self._seal(recording))

    def is_vouched_for(self, recording: str) -> bool:
        note = self.computed / recording / "audio.sha256"
        return note.exists() and note.read_text() == self._seal(recording)

    def attach(
        self, recording: str, kind: Literal["captions", "labels", "video"], path: Path, **more: Any
    ) -> Attachment:
        """Copy a file into a recording's folder. It counts once its attachment has been taken in."""
        digest, suffix = sha256_of(path), path.suffix[1:].lower()
        name = f"{kind}-{digest[:12]}.{suffix if suffix.isascii() and suffix.isalnum() else 'txt'}"
        if not (self.folder(recording) / name).exists():
            with replacing(self.folder(recording) / name, durable=True) as draft:
                shutil.copyfile(path, draft)
        return Attachment(kind=kind, recording=recording, file=name, **more)

    def stamp(self) -> str:
        """Changes whenever anything that the results follow from does."""
        paths = (self.root / name for name in (CONFIG, *LOGS))
        return hashlib.sha256(b"\0".join(path.read_bytes() if path.exists() else b"" for path in paths)).hexdigest()

    def stored_results(self, *, stale: bool = False) -> Results | None:
        """The results, if they are there and, unless `stale` ones will do, up to date."""
        return self._stored(RESULTS, Results, stale) if stale or self.stored_summary() else None

    def stored_summary(self) -> Summary | None:
        return self._stored(SUMMARY, Summary, stale=False)

    def store_results(self, results: Results | None) -> None:
        """The summary is written last and removed first: it vouches for everything that follows from the logs."""
        for name in (SUMMARY, RESULTS):
            (self.computed / name).unlink(missing_ok=True)
        if results:
            write_text(self.computed / RESULTS, results.model_dump_json(exclude_defaults=True))
            write_text(self.computed / SUMMARY, results.model_dump_json(exclude={"clips"}))

    def _stored(self, name: str, kind: type[Stored], stale: bool) -> Stored | None:
        try:
            found = kind.model_validate_json((self.computed / name).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        return found if stale or found.stamp == self.stamp() else None

    def _read_log(self, name: str) -> list[Any]:
        path = self.root / name
        entries = []
        for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else [], 1):
            try:
                entries += [_reader(name).validate_json(line)] if line.strip() else []
            except ValidationError as error:
                self._bad_line(name, number, error)
        return entries

    def _bad_line(self, name: str, number: int, error: ValidationError) -> None:
        raise UnreadableFile(
            f"{self.root / name}, line {number}: {explain(error)}. Correct or delete that line."
        ) from None

    def _seal(self, recording: str) -> str:
        return f"{sha256_of(self.audio(recording))}\n"

    def append(self, name: str, entries: Sequence[Record]) -> None:
        """By rewriting the file, so that no kill or full disk can leave half a line."""
        if not entries:
            return
        path = self.root / name
        with self.lock:
            lines = path.read_bytes().splitlines() if path.exists() else []
            write_bytes(path, b"".join(line + b"\n" for line in lines) + log_lines(entries), durable=True)

    def rewrite(self, name: str, entries: Sequence[Record]) -> None:
        """For `forget` alone: the logs otherwise only grow."""
        write_bytes(self.root / name, log_lines(entries), durable=True)


def log_lines(entries: Sequence[Record]) -> bytes:
    return "".join(f"{entry.model_dump_json(exclude_none=True)}\n" for entry in entries).encode()


@cache
def _reader(log: str) -> TypeAdapter[Any]:
    return TypeAdapter(LOGS[log])
