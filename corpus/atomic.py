"""Writing a file so that, whenever the process is killed, it is either as it was or whole."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from schemas.errors import Refused

_TRIES = 20


@contextmanager
def replacing(path: Path, *, durable: bool = False) -> Iterator[Path]:
    """A path to write to, which then takes the place of `path`. What cannot be computed again should be `durable`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex[:8]}.part")
    try:
        yield draft
        if durable:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        _put_in_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _put_in_place(draft: Path, path: Path) -> None:
    """Windows replaces no file while somebody reads it, as another command or a virus scanner may for a moment."""
    for _ in range(_TRIES):
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(0.1)
    draft.replace(path)


def write_text(path: Path, text: str, *, durable: bool = False) -> None:
    write_bytes(path, text.encode(), durable=durable)


def write_bytes(path: Path, data: bytes, *, durable: bool = False) -> None:
    with replacing(path, durable=durable) as draft:
        draft.write_bytes(data)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A folder to fill, which then appears whole at `path`. Nothing that is there already is ever replaced."""
    refuse_existing(path)
    path = path.absolute()
    draft = path.with_name(f".{path.name}.part")
    with FileLock(path.with_name(f".{path.name}.lock")) as lock:
        shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
        draft.mkdir()
        try:
            yield draft
            with suppress(FileNotFoundError):
                path.rmdir()  # Windows renames nothing onto an empty folder
            draft.rename(path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            with suppress(OSError):
                Path(lock.lock_file).unlink()


def refuse_existing(path: Path) -> None:
    if path.is_file() or (path.is_dir() and any(path.iterdir())):
        raise Refused(f"{path} is there already, and is never overwritten. Name a new folder.")
