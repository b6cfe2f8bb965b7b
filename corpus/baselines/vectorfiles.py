"""Somebody's own embeddings: a NumPy archive, or text with a clip's name and its numbers on each line."""

import re
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from annotations.samples import Floats, unit
from annotations.textfile import read_text
from schemas.errors import InvalidValue, UnreadableFile
from schemas.release import Row


def plain_name(name: str) -> str:
    """The same for a clip's path, its name in a trial list and its id in an export."""
    return re.sub(r"^(.*/)?wav/|\.wav$", "", name.replace("\\", "/").replace("+", "/"))


class OwnVectors:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._vectors: dict[str, Floats] = {}
        try:
            for name, vector in _from_archive(path) if path.suffix == ".npz" else _from_text(path):
                if self._vectors.setdefault(plain_name(name), vector) is not vector:
                    raise ValueError(f"{name} is there twice")
                if (
                    not np.isfinite(vector).all()
                    or not vector.any()
                    or vector.shape != next(iter(self._vectors.values())).shape
                ):
                    raise ValueError(f"the vector of {name} is zero, has a NaN, or differs in length from the first")
        except (OSError, ValueError, TypeError, EOFError, BadZipFile) as error:
            raise UnreadableFile(f"{path} cannot be read as vectors: {error}") from None

    def __call__(self, rows: Sequence[Row]) -> Floats:
        if missing := [row.path for row in rows if plain_name(row.path) not in self._vectors]:
            raise InvalidValue(f"{self._path} has no vector for {missing[0]}, nor for {len(missing) - 1} more clips")
        return unit(np.array([self._vectors[plain_name(row.path)] for row in rows]))


def _from_archive(path: Path) -> list[tuple[str, Floats]]:
    """An array for each clip, or one of names and one with a row for each."""
    if isinstance(archive := np.load(path), np.ndarray):
        raise ValueError("it is one array, with no names")
    with archive:
        arrays = {name: np.asarray(array) for name, array in archive.items()}
    if len(arrays) == 2 and (names := [array for array in arrays.values() if array.dtype.kind == "U"]):
        arrays = dict(zip(names[0].tolist(), next(a for a in arrays.values() if a is not names[0]), strict=True))
    return [(name, array.astype(np.float32).ravel()) for name, array in arrays.items()]


def _from_text(path: Path) -> list[tuple[str, Floats]]:
    """As a CSV file or Kaldi's text archive has them."""
    text = read_text(path)
    text = text.replace(",", ".") if ";" in text else text
    lines = [fields for line in text.split("\n") if len(fields := re.findall(r'[^\s,;\[\]"]+', line)) > 1]
    return [(name, np.array(numbers, np.float32)) for name, *numbers in lines if re.search("[/+]", name)]
