"""Time within a recording, counted in whole samples so that it never drifts."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

RATE = 16_000
LONGEST_S = 48 * 3600  # of a recording: a small file can claim, or decode to, any length


def to_samples(seconds: float) -> int:
    return round(seconds * RATE)


class Span(NamedTuple):
    """The samples from `start` up to, but not including, `end`."""

    start: int
    end: int

    @classmethod
    def from_seconds(cls, start: float, end: float) -> "Span":
        return cls(to_samples(start), to_samples(end))

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def seconds(self) -> float:
        return self.length / RATE

    def shared(self, others: Iterable["Span"]) -> int:
        """How many of these samples lie in `others`, which must not overlap each other."""
        return sum(max(0, min(self.end, other.end) - max(self.start, other.start)) for other in others)


def support(spans: Iterable[Span], *, bridge: int = 0) -> list[Span]:
    """The fewest spans that cover `spans`, closing gaps of up to `bridge` samples."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start - merged[-1].end <= bridge:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def without(spans: Iterable[Span], holes: list[Span]) -> list[Span]:
    """What is left of `spans` outside `holes`, which must be in order and not overlap."""
    left = []
    for start, end in spans:
        for hole in holes:
            if hole.start < end and hole.end > start:
                left.append(Span(start, hole.start))
                start = hole.end
        left.append(Span(start, end))
    return [span for span in left if span.length > 0]


def widened(spans: list[Span], margin: int, length: int) -> list[Span]:
    """Each with a margin on both sides, but never more than half of a gap, and within `length`."""
    limits = [0, *((a.end + b.start) // 2 for a, b in pairwise(spans)), length]
    return [Span(max(s.start - margin, limits[n]), min(s.end + margin, limits[n + 1])) for n, s in enumerate(spans)]
