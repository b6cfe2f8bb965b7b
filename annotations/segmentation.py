"""Speech, overlap and changes of voice, frame by frame, from pyannote's segmentation model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from annotations.models import SEGMENTATION, has_gpu, load_onnx, locate
from annotations.samples import Advance, Floats, Mask, Samples, decibels, on_all_cores, padded, part, unwatched
from annotations.speedups import faster, quick_segmentation
from schemas.span import RATE, Span

FRAME = 270  # samples; frame i stands for samples i * FRAME up to (i + 1) * FRAME
WINDOW_FRAMES = 589
PLAIN_PROBABILITY = 0.05  # of a second voice; set on the tuning half of benchmarks/accuracy.py

_HALF = WINDOW_FRAMES // 2
_JOIN_FRAMES = 18  # 0.3 s
_WINDOW = 10 * RATE
_LEAD = (991 - FRAME) // 2  # a frame hears 991 samples; starting this much earlier centres it on its own
# The model's classes are silence, each of three voices alone, then the pairs 1+2, 1+3 and 2+3.
_VOICES_OF_CLASS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)


def to_frames(seconds: float) -> int:
    return round(seconds * RATE / FRAME)


def frames_of(span: Span) -> slice:
    return slice(round(span.start / FRAME), round(span.end / FRAME))


@dataclass(frozen=True)
class Activity:
    """What the model heard. The three voices of one window have nothing to do with those of the next."""

    voices: dict[int, NDArray[np.float16]]  # by a window's first frame, [frame, 3]: the probability that each speaks
    speech: Mask  # [frame]
    overlap: Floats  # [frame]: the highest probability of two voices at once that any window gave
    level_db: Floats  # [frame]

    @cached_property
    def relative_db(self) -> Floats:
        """The level against the loudest sound within a second or so, whatever the recording's gain."""
        loudest: Floats = maximum_filter1d(uniform_filter1d(self.level_db, 3), to_frames(2.5))
        return self.level_db - loudest

    def windows(self) -> Iterator[tuple[slice, Floats]]:
        """Each window's frames, and its voices in them."""
        for start, voices in sorted(self.voices.items()):
            end = min(start + WINDOW_FRAMES, len(self.speech))
            yield slice(start, end), voices[: end - start].astype(np.float32)


class Segmenter:
    """Hears all of the audio in windows that do not overlap, then again across each join unless all is plain there."""

    def __init__(self, models: Path | None = None) -> None:
        path = locate(SEGMENTATION, models)
        self._session = load_onnx(path if has_gpu() else faster(path, quick_segmentation))
        self._input = self._session.get_inputs()[0].name

    def __call__(self, audio: Samples, advance: Advance = unwatched, *, across: bool = True) -> Activity:
        frames = len(audio) // FRAME
        starts = range(0, max(frames, 1), WINDOW_FRAMES)
        windows: dict[int, NDArray[np.float16]] = {}
        speech, seen, overlap, level_db = np.zeros((4, starts[-1] + WINDOW_FRAMES), np.float32)
        adding = Lock()

        def listen(start: int) -> None:
            window, here = padded(audio, start * FRAME - _LEAD, _WINDOW), slice(start, start + WINDOW_FRAMES)
            classes = np.exp(self._session.run(None, {self._input: window[None, None]})[0][0])
            power = np.square(window[_LEAD : _LEAD + WINDOW_FRAMES * FRAME]).reshape(-1, FRAME).mean(axis=1)
            with adding:
                windows[start] = (classes @ _VOICES_OF_CLASS).astype(np.float16)
                level_db[here] = decibels(power)
                speech[here] += 1 - classes[:, 0]
                seen[here] += 1
                overlap[here] = np.maximum(overlap[here], classes[:, 4:].sum(axis=1))

        on_all_cores(listen, starts, part(advance, 0.6))
        joins = [b for a, b in pairwise(starts) if across and not _is_plain(windows[a][-_HALF:], windows[b][:_HALF])]
        on_all_cores(listen, [join - _HALF for join in joins], part(advance, 0.4))
        return Activity(windows, (speech > seen / 2)[:frames], overlap[:frames], level_db[:frames])


def _is_plain(before: NDArray[np.float16], after: NDArray[np.float16]) -> bool:
    """Whether each side of a join has one voice beyond doubt, and no pause at the join could hide a change."""
    one_voice = all(np.sort(side.max(axis=0))[-2] < PLAIN_PROBABILITY for side in (before, after))
    at_join = np.concatenate([before[-_JOIN_FRAMES:], after[:_JOIN_FRAMES]]).max(axis=1)
    return one_voice and bool((at_join > 0.5).all())
