"""Everything that is measured of one recording, with the models that measure it."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from annotations import quality
from annotations.embedders import embed_whole, load_embedder
from annotations.fastpath import NEIGHBOUR_GAP, SHORTEST_PIECE_S, Cutter, Pieces, find_pieces
from annotations.pyannote_pipeline import PyannotePipeline
from annotations.samples import Advance, Floats, Samples, on_all_cores, padded, part, runs, unit, unwatched
from annotations.script import Script
from annotations.segmentation import FRAME, Activity, Segmenter, frames_of
from annotations.stretches import stretches_of_turns
from annotations.turns import turns_of
from annotations.voices import NO_VOICE
from annotations.whisper import Whisper
from schemas.config import Models, Rules
from schemas.errors import UnreadableFile
from schemas.span import RATE, Span
from schemas.speech import Match, Piece, Turn, Word

REFERENCE_S = 1.5  # of speech, at least, in a sample of somebody's voice
REFERENCE_SHARE = 0.75  # of its speech must be one voice
SPOKEN_SHARE = 0.3  # of shared audio must be speech, or it is a tune or a noise


class Analyser:
    """The loaded models. Making one fails at once if any of them cannot be had."""

    def __init__(self, models: Models) -> None:
        folder = Path(models.folder) if models.folder else None
        self._pipeline = PyannotePipeline(models.pipeline) if models.diarizer == "pyannote" else None
        self._whisper = Whisper(models.asr) if models.asr else None
        self._embedder = load_embedder(models.embedder, folder, exact=False)
        self._exact = cache(
            lambda: load_embedder("campplus", folder) if models.embedder == "campplus" else self._embedder
        )
        self._segmenter = Segmenter(folder)
        self._thresholds = models.cosines()

    def analyse(
        self,
        audio: Samples,
        rules: Rules,
        *,
        words: Sequence[Word] = (),
        labels: Sequence[Turn] = (),
        advance: Advance = unwatched,
        rough: bool = False,
    ) -> tuple[list[Piece], Floats]:
        """The pieces in order of time, with voices numbered from 1 by talk time, and their vectors (zero if mixed).

        A `rough` analysis hears nothing twice. Its pieces are good for turns, and their ends too unsure for clips.
        """
        activity = self._segmenter(audio, part(advance, 0.3), across=not rough)
        script = Script(words, activity.speech)
        cutter = Cutter(audio, activity, script, self._embedder, rules.clip_min_s, rules.clip_max_s, measuring=True)
        names: list[str] = []
        if labels or self._pipeline:
            found, names = _pieces_of_turns(labels or self.diarize(audio), cutter, part(advance, 0.69))
        else:
            found = find_pieces(cutter, self._thresholds, part(advance, 0.69), mend=not rough)

        talk: Counter[int] = Counter()
        for span, voice in zip(found.spans, found.voices.tolist(), strict=True):
            talk[voice] += span.length * (voice != NO_VOICE)
        ranks = {voice: rank for rank, (voice, length) in enumerate(talk.most_common(), 1) if length}

        def describe(row: tuple[Span, int, int]) -> Piece:
            span, voice, index = row
            return Piece(
                span=span,
                voice=ranks.get(voice),
                quality=cutter.quality(span),
                mixed=index < 0,
                text=" ".join(word.word for word in script.words_in(span)),
                text_approximate=script.is_approximate(span),
                label=names[voice] if labels else None,
                tag=script.tag(span),
            )

        solo = zip(found.spans, found.voices.tolist(), range(len(found.spans)), strict=True)
        rows = sorted([*solo, *((span, voice, -1) for span, voice in _overlaps(found, activity))])
        vectors = np.pad(found.vectors, ((0, 1), (0, 0)))[[index for *_, index in rows]]
        return on_all_cores(describe, rows, part(advance, 0.01)), vectors

    def voice_of(self, audio: Samples) -> Floats:
        """The vector of a sample of one person's voice."""
        activity = self._segmenter(audio)
        cutter = Cutter(audio, activity, Script([], activity.speech), self._embedder, 2, 5)
        found = find_pieces(cutter, self._thresholds)
        seconds = np.array([span.seconds for span in found.spans], np.float32)
        if seconds.sum() < REFERENCE_S:
            raise UnreadableFile(f"it has under {REFERENCE_S} s of speech; ten seconds of the person alone is best")
        if found.voices.max() == NO_VOICE:  # only short phrases
            return unit(seconds @ found.vectors)
        talk = np.bincount(found.voices[found.voices != NO_VOICE], seconds[found.voices != NO_VOICE])
        if talk.max() < REFERENCE_SHARE * talk.sum():
            raise UnreadableFile("it has more than one voice in it; cut out some seconds of the person alone")
        return unit((seconds * (found.voices == talk.argmax())) @ found.vectors)

    def embed(self, audio: Samples, spans: Sequence[Span], advance: Advance = unwatched) -> Floats:
        """Of clips that others have cut. Those may be very short, which is where integers stray most."""
        embedder = self._exact()
        return np.array(on_all_cores(lambda s: embed_whole(embedder, audio[s.start : s.end]), spans, advance))

    def described(self, audio: Samples, match: Match) -> Match:
        """With what its audio is, judged by up to three times ten seconds of it."""
        span, size = match.here, min(match.here.length, 10 * RATE)
        starts = np.linspace(span.start, span.end - size, min(span.length // size, 3), dtype=int).tolist()
        heard = [padded(audio, start, size) for start in starts]
        spoken = [samples for samples in heard if self._segmenter(samples).speech.mean() >= SPOKEN_SHARE]
        clean = any(quality.measure(samples, np.zeros(1, np.float32)).background <= 0.5 for samples in spoken)
        return match._replace(spoken=bool(spoken), clean=clean)

    def transcribe(self, audio: Samples, advance: Advance = unwatched) -> tuple[list[Word], str | None]:
        return self._whisper(audio, advance) if self._whisper else ([], None)

    def diarize(self, audio: Samples, advance: Advance = unwatched) -> list[Turn]:
        if self._pipeline:
            return self._pipeline(audio)
        activity = self._segmenter(audio, part(advance, 0.35))
        cutter = Cutter(audio, activity, Script([], activity.speech), self._embedder, 2, 5)
        return turns_of(find_pieces(cutter, self._thresholds, part(advance, 0.65), mend=False), cutter)


def _pieces_of_turns(turns: Sequence[Turn], cutter: Cutter, advance: Advance) -> tuple[Pieces, list[str]]:
    names = sorted({turn.voice for turn in turns})
    found = [
        (span, name) for stretch, name in stretches_of_turns(turns, cutter.activity) for span in cutter.cut(stretch)
    ]
    spans = [span for span, _ in found]
    return Pieces(
        spans, cutter.embed(spans, advance), np.array([names.index(name) for _, name in found], np.int64)
    ), names


def _overlaps(found: Pieces, activity: Activity) -> list[tuple[Span, int]]:
    """Where two speak at once, with each voice that is heard just before or after: so that it is refused, not lost."""
    outside = activity.overlap > 0.5
    for span in found.spans:
        outside[frames_of(span)] = False
    starts = [span.start for span in found.spans]
    overlaps = set()
    for span in (Span(start * FRAME, end * FRAME) for start, end in runs(outside)):
        after = int(np.searchsorted(starts, span.start))
        near = Span(span.start - NEIGHBOUR_GAP, span.end + NEIGHBOUR_GAP)
        for index in range(max(after - 1, 0), min(after + 1, len(starts))):
            if (
                span.seconds >= SHORTEST_PIECE_S
                and near.shared([found.spans[index]])
                and found.voices[index] != NO_VOICE
            ):
                overlaps.add((span, int(found.voices[index])))
    return sorted(overlaps)
