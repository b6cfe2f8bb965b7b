"""Who spoke when, by cutting first and embedding each piece once.

The segmentation model proposes the cuts. The vectors then correct it where it is known to err: it hears changes of
voice within one person's speech, and it misses or misplaces some between two people who sound alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from annotations.cutting import cut
from annotations.embedders import Embedder
from annotations.quality import measure
from annotations.samples import Advance, Floats, Ints, Mask, Samples, on_all_cores, part, unwatched
from annotations.script import Script
from annotations.segmentation import FRAME, Activity, frames_of
from annotations.stretches import OVERLAP_PROBABILITY, changes_of_voice, stretches, with_margin
from annotations.voices import NO_VOICE, centres, cluster
from schemas.span import Span, to_samples
from schemas.speech import Quality
from schemas.thresholds import Thresholds

SHORTEST_PIECE_S = 0.5  # less than this says too little about the voice
FOUNDING_S = 1.5  # pieces this long may found a voice

# Set on the tuning half of benchmarks/accuracy.py.
NEIGHBOUR_GAP = to_samples(1.5)
EDGE = to_samples(0.8)  # how much of a clip's end is heard again, to see whose it is
EDGE_DOUBT = 0.05  # only where the clip's lead over its neighbour's voice is this far under its own voice's usual
LONE_EDGE_DOUBT = 0.3  # the same, for a voice that has no piece next to the clip
EDGE_LEAD = 0.15  # a share of that usual lead; an end that has less is taken to be the neighbour's
MOST_TRIMS = 4
FAINT_OVERLAP = 0.3  # a probability that is put down to the model's doubt, between two pieces of one voice


@dataclass(frozen=True)
class Pieces:
    """In order of time."""

    spans: list[Span]
    vectors: Floats
    voices: Ints


class Cutter:
    """Cuts and embeds the stretches of one recording, and does neither twice."""

    def __init__(
        self,
        audio: Samples,
        activity: Activity,
        script: Script,
        embedder: Embedder,
        shortest_s: float,
        longest_s: float,
        *,
        measuring: bool = False,
    ) -> None:
        """`measuring` says that each piece's quality will be asked for."""
        self.activity = activity
        self.shortest_s = shortest_s
        self._audio, self._script, self._embedder, self._longest_s = audio, script, embedder, longest_s
        self._cuts: dict[tuple[int, int], list[Span]] = {}
        self._vectors: dict[Span, Floats] = {}
        self._qualities: dict[Span, Quality] = {}
        self._measuring = measuring

    def cut(self, stretch: slice) -> list[Span]:
        if (key := (stretch.start, stretch.stop)) not in self._cuts:
            spans = cut(stretch, self.activity, self._script, shortest_s=self.shortest_s, longest_s=self._longest_s)
            self._cuts[key] = [span for span in spans if span.seconds >= min(SHORTEST_PIECE_S, self.shortest_s)]
        return self._cuts[key]

    def embed(self, spans: Sequence[Span], advance: Advance = unwatched) -> Floats:
        def hear(span: Span) -> None:
            self._vectors[span] = self._embedder(samples := self._audio[span.start : span.end])
            if self._measuring:  # now, since it holds Python's lock, which the other cores' embedders do not need
                self._qualities[span] = self._measure(span, samples)

        on_all_cores(hear, [span for span in spans if span not in self._vectors], advance)
        return np.array([self._vectors[span] for span in spans], np.float32).reshape(len(spans), -1 if spans else 0)

    def quality(self, span: Span) -> Quality:
        return self._qualities.get(span) or self._measure(span, self._audio[span.start : span.end])

    def _measure(self, span: Span, samples: Floats) -> Quality:
        return measure(samples, self.activity.overlap[frames_of(span)])


def find_pieces(cutter: Cutter, thresholds: Thresholds, advance: Advance = unwatched, *, mend: bool = True) -> Pieces:
    activity = cutter.activity
    changes = changes_of_voice(activity)

    def pieces_between(barred: Mask, advance: Advance) -> Pieces:
        spans = [span for stretch in stretches(activity.speech, barred=barred) for span in cutter.cut(stretch)]
        vectors = cutter.embed(spans, advance)
        long = np.array([span.seconds >= FOUNDING_S for span in spans], bool)
        changes_so_far = np.cumsum(changes)[[span.start // FRAME for span in spans]]
        return Pieces(spans, vectors, cluster(vectors, long, np.diff(changes_so_far, prepend=0) > 0, thresholds))

    barred = with_margin(changes | (activity.overlap > OVERLAP_PROBABILITY))
    pieces = pieces_between(barred, part(advance, 0.9 if mend else 1))
    if not mend:
        return pieces
    barred &= ~_false_alarms(pieces, cutter)
    foreign = _foreign_edges(pieces, cutter)
    for _ in range(MOST_TRIMS):  # a missed change of voice may lie deeper in a clip than one edge
        barred |= foreign
        pieces = pieces_between(barred, part(advance, 0.1 / MOST_TRIMS))
        if not ((foreign := _foreign_edges(pieces, cutter)) & ~barred).any():
            break
    return pieces


def _false_alarms(pieces: Pieces, cutter: Cutter) -> Mask:
    """The gaps that part a piece too short for a clip from more speech of the same voice."""
    gaps = np.zeros_like(cutter.activity.speech)
    for (first, voice), (second, next_voice) in pairwise(zip(pieces.spans, pieces.voices, strict=True)):
        gap = Span(first.end, second.start)
        wanted = min(first.seconds, second.seconds) < cutter.shortest_s and voice == next_voice != NO_VOICE
        frames = frames_of(gap)
        unheard_s = cutter.activity.speech[frames].sum() * FRAME / to_samples(1)
        if wanted and unheard_s < SHORTEST_PIECE_S and cutter.activity.overlap[frames].max(initial=0) < FAINT_OVERLAP:
            gaps[frames] = True
    return gaps


def _foreign_edges(pieces: Pieces, cutter: Cutter) -> Mask:
    """The ends of clips that sound like another voice."""
    means = centres(pieces.vectors, pieces.voices)
    cosines = pieces.vectors @ means.T
    long = np.array([span.seconds >= cutter.shortest_s for span in pieces.spans], bool)
    leading = {voice: cosines[long & (pieces.voices == voice)] for voice in set(pieces.voices[long]) - {NO_VOICE}}
    usual = {voice: np.median(own[:, [voice]] - own, axis=0) for voice, own in leading.items()}
    doubts = []
    for index in np.flatnonzero(long & (pieces.voices != NO_VOICE)).tolist():
        span, voice = pieces.spans[index], pieces.voices[index]
        for step, edge in ((-1, Span(span.start, span.start + EDGE)), (1, Span(span.end - EDGE, span.end))):
            other, doubt = _neighbour(pieces, index, step), EDGE_DOUBT
            if other in (voice, NO_VOICE):  # the other's own speech may have given no piece
                other, doubt = next((v for v in np.argsort(-cosines[index]) if v != voice), voice), LONE_EDGE_DOUBT
            lead = cosines[index, voice] - cosines[index, other]
            if lead < usual[voice][other] - doubt:
                doubts.append((edge, means[voice] - means[other], usual[voice][other]))
    foreign = np.zeros_like(cutter.activity.speech)
    for (edge, contrast, lead), vector in zip(doubts, cutter.embed([doubt[0] for doubt in doubts]), strict=True):
        foreign[frames_of(edge)] |= vector @ contrast < EDGE_LEAD * lead
    return with_margin(with_margin(foreign))


def _neighbour(pieces: Pieces, index: int, step: int) -> int:
    if not 0 <= index + step < len(pieces.spans):
        return NO_VOICE
    first, second = sorted((pieces.spans[index], pieces.spans[index + step]))
    return int(pieces.voices[index + step]) if second.start - first.end <= NEIGHBOUR_GAP else NO_VOICE
