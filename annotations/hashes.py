"""The hash by which files are known."""

import hashlib
from pathlib import Path


def sha256_of(path: Path | str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (on a clip, Path and file_digest take twice as long)
        while block := file.read(1 << 18):
            digest.update(block)
    return digest.hexdigest()
