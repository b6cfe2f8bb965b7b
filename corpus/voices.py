"""The voices in a speaker's recordings: what attribution weighs, and what people are asked about."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotations.samples import Floats, unit
from corpus.verdicts import flaw
from schemas.config import Rules
from schemas.span import Span
from schemas.speech import Piece

MUSIC_SHARE = 0.7  # a voice with more of its clips in loud background than this is a singer, or a voice-over
TAGGED_SHARE = 0.8  # of a voice's tagged pieces must agree for the captions to name it
SAMPLE_CLIPS = 3
_ID_LENGTH = 6


@dataclass(frozen=True, eq=False)
class Voice:
    recording: str
    number: int
    session: str
    channel: str | None
    pieces: list[Piece]
    vectors: Floats
    flaws: list[str | None]  # why each piece is unfit to be a clip
    centre: Floats
    distinct_s: float  # of talk that is no copy of another recording's audio

    @property
    def id(self) -> str:
        return voice_id(self.recording, self.number)

    @cached_property
    def talk_s(self) -> float:
        return sum(piece.span.seconds for piece in self.pieces)

    @property
    def label(self) -> str | None:
        return self.pieces[0].label

    @property
    def tag(self) -> str | None:
        tags = Counter(piece.tag for piece in self.pieces if piece.tag)
        name, count = max(tags.items(), key=lambda item: item[1], default=(None, 0))
        return name if count >= max(TAGGED_SHARE * tags.total(), len(self.pieces) / 2) else None

    @property
    def cohesion(self) -> float:
        """The mean cosine between its clips."""
        vectors = self.vectors[[flaw not in ("short", "overlap") for flaw in self.flaws]]
        count, total = len(vectors), vectors.sum(axis=0)
        return float(total @ total - count) / (count * (count - 1)) if count > 1 else 1

    @property
    def is_music(self) -> bool:
        return sum(p.quality.background > 0.5 for p in self.pieces if p.quality) > MUSIC_SHARE * len(self.pieces)

    def sample(self) -> list[Piece]:
        """Its most typical clean clips, for a person to listen to."""
        cosines = self.vectors @ self.centre
        best = sorted(range(len(self.pieces)), key=lambda index: (self.flaws[index] is not None, -cosines[index]))
        return [self.pieces[index] for index in sorted(best[:SAMPLE_CLIPS]) if cosines[index] > 0]


def voice_id(recording: str, number: int) -> str:
    return f"{recording[:_ID_LENGTH]}-{number}"


def voices_in(
    recording: str,
    analysis: tuple[list[Piece], Floats],
    *,
    session: str,
    channel: str | None,
    copies: dict[str, list[Span]],
    rules: Rules,
) -> list[Voice]:
    """`copies` gives, by reason, the spans whose audio is also elsewhere."""
    pieces, vectors = analysis
    voices = []
    for number in sorted({piece.voice for piece in pieces if piece.voice}):
        members = [index for index, piece in enumerate(pieces) if piece.voice == number]
        own = [pieces[index] for index in members]
        copied = [_copied(piece.span, copies) for piece in own]
        seconds = np.array([piece.span.seconds for piece in own], np.float32)
        distinct = np.array([reason is None for reason in copied])
        # The square favours the long pieces, whose vectors are the surer; copies count only if there is no other.
        weights = np.square(seconds.clip(max=3)) * np.where(distinct, 1, 1e-3).astype(np.float32)
        flaws = [reason or flaw(piece, rules) for piece, reason in zip(own, copied, strict=True)]
        centre, distinct_s = unit(weights @ vectors[members]), float(seconds[distinct].sum())
        voices.append(Voice(recording, number, session, channel, own, vectors[members], flaws, centre, distinct_s))
    return voices


def _copied(span: Span, copies: dict[str, list[Span]]) -> str | None:
    for reason, spans in copies.items():
        if spans and span.shared(spans):
            return reason
    return None


def cosines(voices: list[Voice], centres: list[Floats]) -> Floats:
    """A row for each voice, and a column for each centre."""
    if not voices or not centres:
        return np.zeros((len(voices), len(centres)), np.float32)
    table: Floats = np.array([voice.centre for voice in voices]) @ np.array(centres).T
    return table


def likeness(voices: list[Voice], centres: list[Floats]) -> dict[Voice, float]:
    """Each voice's cosine with the nearest of the centres, or -1 if there are none."""
    return dict(zip(voices, cosines(voices, centres).max(axis=1, initial=-1).tolist(), strict=True))
