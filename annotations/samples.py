"""Audio as the analysis sees it: 16 kHz mono floats, read a slice at a time on every core."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import current_thread
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Ints = NDArray[np.int64]

Advance = Callable[[float], None]
"""Told, now and then, what further share of a job has been done. It may raise to stop the job."""

_WORKER = "voxcorpus-core"
_IN_A_LOT = 200

Item = TypeVar("Item")
Result = TypeVar("Result")


class Samples(Protocol):
    """An array in memory, or a file that is too long to be one."""

    def __len__(self) -> int: ...

    def __getitem__(self, where: slice, /) -> Floats: ...


def unwatched(_share: float) -> None:
    """The `Advance` of a job that nobody watches."""


def part(advance: Advance, weight: float) -> Advance:
    """The `Advance` of a step that is `weight` of the whole job."""
    return lambda share: advance(share * weight)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_all_cores(work: Callable[[Item], Result], items: Sequence[Item], advance: Advance = unwatched) -> list[Result]:
    """`work` on every item, in order. On models this small, one call a core beats threads within a call."""
    results = []
    with ExitStack() as stack:
        done: Iterator[Result] = map(work, items)
        if not current_thread().name.startswith(_WORKER):  # or else the cores are all in use already
            stack.enter_context(threadpool_limits(1))
            stack.callback((pool := ThreadPoolExecutor(cores(), _WORKER)).shutdown, cancel_futures=True)
            done = pool.map(work, items)
        for result in done:
            results.append(result)
            advance(1 / len(items))
    return results


def in_lots(work: Callable[[Item], Result], items: Sequence[Item], advance: Advance = unwatched) -> list[Result]:
    """`on_all_cores`, for work as slight as reading a clip: handing a thread one item would take as long."""
    lots = [items[at : at + _IN_A_LOT] for at in range(0, len(items), _IN_A_LOT)]
    return [result for lot in on_all_cores(lambda lot: [*map(work, lot)], lots, advance) for result in lot]


def padded(audio: Samples, start: int, length: int) -> Floats:
    """Exactly `length` samples from `start`, with silence beyond either end of the audio."""
    found = audio[max(start, 0) : max(start + length, 0)]
    before = min(max(-start, 0), length)
    return np.pad(found, (before, length - before - len(found)))


def runs(mask: Mask) -> list[tuple[int, int]]:
    """The start and end of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def decibels(power: Floats) -> Floats:
    return np.asarray(10 * np.log10(power + 1e-10), np.float32)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled
