"""The hash by which files are known."""

import hashlib
from pathlib import Path


def sha256_of(path: Path | str) -> str:
    with open(path, "rb") as file:  # noqa: PTH123 (a Path for each clip costs a seventh more)
        return hashlib.file_digest(file, "sha256").hexdigest()
