"""A programme's sound as turns and music, from the pieces of the fast path."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from annotations import background, quality
from annotations.samples import Floats, Samples, decibels, on_all_cores, unit
from schemas.archive import HeardTurn, Line, Soundtrack
from schemas.span import RATE, Span, support, to_samples, widened, without
from schemas.speech import Piece, Word

LONGEST_PAUSE = to_samples(2)  # within a turn
LONGEST_TURN_S = 60  # a longer one is divided, so that a search for words lands near them
SHORTEST_TURN_S = 1
EDGE = to_samples(0.2)  # pieces keep clear of a change of voice, and a turn takes that back
SHORTEST_MUSIC = to_samples(2)
MUSIC_BLOCK = to_samples(4)
SILENT_DB = -55  # of full scale
# In the tuning half, nine tenths of the music and a tenth of the noises are over the first. Speech is about 0.04.
TUNEFUL = 0.06
SUNG = 0.12  # with a loud background too, the segmentation model has taken a singer or a violin for speech
LINE_WORDS = 14
STRAY_WORD_S = 1.5  # a word this near to a turn belongs to it


def soundtrack_of(
    audio: Samples, pieces: Sequence[Piece], vectors: Floats, words: Sequence[Word]
) -> tuple[Soundtrack, Floats]:
    """With a vector for each turn."""
    groups: list[list[int]] = []
    for index, piece in enumerate(pieces):
        if piece.voice and not piece.mixed:
            if groups and _goes_on(pieces[groups[-1][0]], pieces[groups[-1][-1]], piece):
                groups[-1].append(index)
            else:
                groups.append([index])
    seconds = np.array([piece.span.seconds for piece in pieces], np.float32)
    groups = [g for g in groups if seconds[g].sum() >= SHORTEST_TURN_S and not _is_sung(audio, [pieces[i] for i in g])]
    spans = widened([Span(pieces[own[0]].span.start, pieces[own[-1]].span.end) for own in groups], EDGE, len(audio))
    turns = [
        HeardTurn(
            span=span,
            voice=pieces[group[0]].voice or 0,
            speech_s=round(float(seconds[group].sum()), 2),
            telephone=_is_telephone([pieces[index] for index in group]),
            lines=_lines(said),
        )
        for group, span, said in zip(groups, spans, _words_by_turn(words, spans), strict=True)
    ]
    sums = np.array([seconds[group] @ vectors[group] for group in groups], np.float32)
    music = _music(audio, support(spans))
    return Soundtrack(turns=tuple(turns), music=tuple(music)), unit(sums.reshape(len(groups), vectors.shape[1]))


def _goes_on(first: Piece, last: Piece, piece: Piece) -> bool:
    return (
        piece.voice == last.voice
        and piece.span.start - last.span.end <= LONGEST_PAUSE
        and Span(first.span.start, piece.span.end).seconds <= LONGEST_TURN_S
    )


def _is_sung(audio: Samples, pieces: list[Piece]) -> bool:
    if not all(piece.quality and piece.quality.background > 0.9 for piece in pieces):
        return False
    return quality.tunefulness(audio[pieces[0].span.start : pieces[-1].span.end]) >= SUNG


def _is_telephone(pieces: list[Piece]) -> bool:
    narrow = [piece.span.length for piece in pieces if piece.quality and quality.is_narrow(piece.quality.bandwidth_hz)]
    return 2 * sum(narrow) > sum(piece.span.length for piece in pieces)


def _words_by_turn(words: Sequence[Word], spans: list[Span]) -> list[list[Word]]:
    said: list[list[Word]] = [[] for _ in spans]
    starts, ends = np.array(spans).reshape(-1, 2).T / RATE
    for word in words if spans else ():
        middle = (word.start + word.end) / 2
        distances = np.maximum(starts - middle, middle - ends)
        if distances.min() <= STRAY_WORD_S:
            said[int(distances.argmin())].append(word)
    return said


def _lines(words: list[Word]) -> tuple[Line, ...]:
    lines: list[list[Word]] = []
    for word in words:
        if lines and len(lines[-1]) < LINE_WORDS and lines[-1][-1].word[-1] not in ".?!。？！":
            lines[-1].append(word)
        else:
            lines.append([word])
    return tuple(Line(round(line[0].start, 2), " ".join(word.word for word in line)) for line in lines)


def _music(audio: Samples, speech: list[Span]) -> list[Span]:
    """Where nobody speaks and notes are held, which tells it from silence, applause and traffic."""
    gaps = [gap for gap in without([Span(0, len(audio))], speech) if gap.length >= SHORTEST_MUSIC]
    edges = (np.linspace(*gap, -(-gap.length // MUSIC_BLOCK) + 1, dtype=int).tolist() for gap in gaps)
    blocks = [Span(start, end) for own in edges for start, end in pairwise(own)]

    def is_music(block: Span) -> bool:
        samples = audio[block.start : block.end]
        if decibels(np.square(samples).mean()) < SILENT_DB or quality.tunefulness(samples) < TUNEFUL:
            return False
        return background.probability(quality.spectra(samples)) > 0.5  # or it is speech that gave no turn

    return support(block for block, found in zip(blocks, on_all_cores(is_music, blocks), strict=True) if found)
