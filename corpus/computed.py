"""What is computed from each recording, stored under a key of its inputs, models and settings. All safe to delete."""

import hashlib
import json
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from pydantic import TypeAdapter

from annotations.hashes import sha256_of
from annotations.samples import Floats, on_all_cores
from corpus.atomic import replacing, write_bytes
from corpus.audio import StoredAudio
from corpus.drawn import Analysis, redrawn
from corpus.ledger import Ledger, differ
from corpus.store import Store
from corpus.watcher import Watcher
from schemas.config import Config
from schemas.errors import UnreadableFile
from schemas.intake import Attachment, Recording
from schemas.span import Span, support
from schemas.speech import Match, Piece, Word

if TYPE_CHECKING:
    from annotations.analysis import Analyser
    from annotations.fingerprints import Fingerprint
    from annotations.segmentation import Segmenter

VERSION = 1  # of the analysis: raise it when the same inputs would give other results, beyond rounding

Value = TypeVar("Value")
Transcript = tuple[list[Word], str | None]  # with the language that was heard

_PIECES, _MATCHES, _TRANSCRIPT = TypeAdapter(list[Piece]), TypeAdapter(list[Match]), TypeAdapter(Transcript)


class Computed:
    """Gives each result from memory, else from disk, else by computing it; only then are the models loaded."""

    def __init__(self, store: Store, watcher: Watcher | None = None, config: Config | None = None) -> None:
        self.store = store
        self.watcher = watcher or Watcher()
        self.config = config or store.config()
        self._analyses: dict[Path, Analysis] = {}

    @cached_property
    def analyser(self) -> "Analyser":
        from annotations.analysis import Analyser

        return Analyser(self.config.models)

    def analysis(self, ledger: Ledger, recording: str, speaker: str | None = None) -> Analysis:
        """A recording's pieces, and a vector for each. They depend on the speaker through labels and people's cuts."""
        if ledger.recordings[recording].imported:
            return self.ready_cut(ledger.recordings[recording])
        forgotten, samples = ledger.forgotten_speech(recording), ledger.recordings[recording].samples
        return redrawn(
            self.as_cut(ledger, recording, speaker),
            ledger.drawn(recording, speaker),
            lambda span: (
                span.end <= samples and span.seconds <= self.config.rules.clip_max_s and not span.shared(forgotten)
            ),
            lambda span: self._drawn(ledger, recording, span),
        )

    def as_cut(self, ledger: Ledger, recording: str, speaker: str | None) -> Analysis:
        """The machine's own pieces."""
        path = self._cut_path(ledger, recording, speaker, ledger.forgotten_speech(recording))
        return self._stored(
            path, lambda: self._analyse(ledger, recording, ledger.attachment(recording, "labels", speaker))
        )

    def leave_out_forgotten(self, ledger: Ledger, recording: str) -> None:
        """After a `forget`, no stored piece may hold that text or vector. The others' need not be heard again."""
        before = support(span for entry in ledger.forgotten[:-1] for span in entry.speech.get(recording, ()))
        now = ledger.forgotten_speech(recording)
        old, new = (self._cut_path(ledger, recording, None, spans) for spans in (before, now))
        if old.exists() and old != new:
            self._stored(new, lambda: _outside(self._stored(old, lambda: self.as_cut(ledger, recording, None)), now))
        for path in new.parent.glob("pieces-*"):
            if path.stem != new.stem:
                path.unlink()

    def _cut_path(self, ledger: Ledger, recording: str, speaker: str | None, forgotten: list[Span]) -> Path:
        labels, captions = ledger.attachment(recording, "labels", speaker), ledger.captions(recording)
        models, rules = self.config.models, self.config.rules
        return self.path_for(
            recording,
            "pieces.json",
            [self.embedder_key, models.cosines().model_dump(), models.diarizer == "pyannote" and models.pipeline],
            [rules.clip_min_s, rules.clip_max_s, labels and labels.file, captions.name if captions else models.asr],
            forgotten,
        )

    def words(self, ledger: Ledger, recording: str) -> list[Word]:
        from annotations.captions import read_captions

        captions = ledger.captions(recording)
        return read_captions(captions) if captions else self.transcript(ledger, recording)[0]

    def reference_vector(self, recording: str) -> Floats:
        path = self.path_for(recording, "reference.npy", self.embedder_key)
        return _array(path, lambda: self.analyser.voice_of(StoredAudio(self.store.audio(recording))))

    def transcript(self, ledger: Ledger, recording: str) -> Transcript:
        """Whisper's words, if it is wanted and the recording has no captions."""
        if not self.config.models.asr or ledger.captions(recording) or ledger.recordings[recording].imported:
            return [], None
        path = self.path_for(recording, "whisper.json", self.config.models.asr)
        try:
            return _TRANSCRIPT.validate_json(path.read_bytes())
        except (OSError, ValueError):
            with self.watcher.job(f"Transcribing {_name(ledger, recording)}") as advance:
                transcript = self.analyser.transcribe(StoredAudio(self.store.audio(recording)), advance)
            return _save_transcript(path, transcript, ledger.forgotten_speech(recording))

    def leave_out_forgotten_words(self, ledger: Ledger, recording: str) -> None:
        """From every transcript, by whichever model."""
        for path in (self.store.computed / recording).glob("whisper-*.json"):
            try:
                _save_transcript(path, _TRANSCRIPT.validate_json(path.read_bytes()), ledger.forgotten_speech(recording))
            except ValueError:
                path.unlink()

    def language(self, ledger: Ledger, recording: str) -> str | None:
        return ledger.occasion(recording).language or self.transcript(ledger, recording)[1]

    def is_foreign(self, ledger: Ledger, recording: str) -> bool:
        return bool(self.config.language) and differ(self.config.language, self.language(ledger, recording))

    def matches(self, recordings: list[str]) -> dict[str, list[Match]]:
        """For each recording, the audio that it shares with those before it."""
        found, missing, chain = {}, {}, hashlib.sha256()
        for recording in recordings:
            path = self.path_for(recording, "matches.json", chain.hexdigest())
            alone = recording == recordings[0] and not self.store.recording(recording).imported
            try:
                found[recording] = [] if alone else _MATCHES.validate_json(path.read_bytes())
            except (OSError, ValueError):
                missing[recording] = path
            chain.update(recording.encode())
        if missing:
            found |= self._match(recordings, missing)
        return {recording: found[recording] for recording in recordings}

    def fingerprint(self, recording: str) -> "Fingerprint":
        from annotations.fingerprints import fingerprint

        path = self.path_for(recording, "fingerprint.npy")
        return _array(path, lambda: fingerprint(StoredAudio(self.store.audio(recording))))

    def _match(self, recordings: list[str], missing: dict[str, Path]) -> dict[str, list[Match]]:
        from annotations.fingerprints import Index

        prints = {recording: self.fingerprint(recording) for recording in recordings}
        index = Index(prints)

        def look_up(recording: str) -> list[Match]:
            ready_cut = bool(self.store.recording(recording).imported)  # the same clip may be in it twice
            return index.earlier_matches(recording, prints[recording], itself=ready_cut)

        found = dict(zip(missing, on_all_cores(look_up, list(missing)), strict=True))
        for recording, path in missing.items():
            if found[recording]:
                audio = StoredAudio(self.store.audio(recording))
                found[recording] = [self.analyser.described(audio, match) for match in found[recording]]
            write_bytes(path, _MATCHES.dump_json(found[recording]))
        return found

    def _stored(self, path: Path, analyse: Callable[[], Analysis]) -> Analysis:
        if path not in self._analyses:
            try:
                self._analyses[path] = _PIECES.validate_json(path.read_bytes()), np.load(path.with_suffix(".npy"))
            except (OSError, ValueError, EOFError):
                pieces, vectors = self._analyses[path] = analyse()
                _save_array(path.with_suffix(".npy"), vectors)
                write_bytes(path, _PIECES.dump_json(pieces))
        return self._analyses[path]

    def _drawn(self, ledger: Ledger, recording: str, span: Span) -> Analysis:
        def measure() -> Analysis:
            from annotations.drawn import piece_at

            audio = StoredAudio(self.store.audio(recording))
            piece = piece_at(audio, span, self.words(ledger, recording), self._segmenter)
            return [piece], self.analyser.embed(audio, [span])

        text = captions.name if (captions := ledger.captions(recording)) else self.config.models.asr
        return self._stored(self.path_for(recording, "pieces.json", self.embedder_key, text, span), measure)

    @cached_property
    def _segmenter(self) -> "Segmenter":
        from annotations.segmentation import Segmenter

        return Segmenter(Path(folder) if (folder := self.config.models.folder) else None)

    def _analyse(self, ledger: Ledger, recording: str, labels: Attachment | None) -> Analysis:
        from annotations.labels import read_labels

        words = self.words(ledger, recording)
        turns = read_labels(self.store.folder(recording) / labels.file, recording=labels.stem) if labels else []
        audio = StoredAudio(self.store.audio(recording))
        with self.watcher.job(f"Listening to {_name(ledger, recording)}") as advance:
            pieces, vectors = self.analyser.analyse(
                audio, self.config.rules, words=words, labels=turns, advance=advance
            )
        return _outside((pieces, vectors), ledger.forgotten_speech(recording))

    def ready_cut(self, recording: Recording) -> Analysis:
        """The analysis of imported clips, which is only to embed them."""
        path = self.path_for(recording.id, "vectors.npy", self.embedder_key)
        if path not in self._analyses and (imported := recording.imported):
            spans = [cut.span for cut in imported.cuts]
            vectors = _array(path, lambda: self.analyser.embed(StoredAudio(self.store.audio(recording.id)), spans))
            pieces = [
                Piece(span=cut.span, voice=1, quality=None, text=cut.text, label=imported.speaker)
                for cut in imported.cuts
            ]
            self._analyses[path] = pieces, vectors
        return self._analyses[path]

    @cached_property
    def embedder_key(self) -> str:
        return embedder_key(self.config.models.embedder)

    def path_for(self, recording: str, name: str, *inputs: object) -> Path:
        key = hashlib.sha256(json.dumps([VERSION, *inputs]).encode()).hexdigest()[:12]
        return self.store.computed / recording / name.replace(".", f"-{key}.")


def embedder_key(name: str) -> str:
    """A model's file or folder goes by its content, so that vectors of different models never meet."""
    if not (path := Path(name)).is_absolute():
        return name
    if not path.exists():
        raise UnreadableFile(f"The corpus's embedder {name} is gone. Say where it is: voxcorpus init --embedder FILE")
    if path.is_file():
        return sha256_of(path)
    return hashlib.sha256(
        "".join(sha256_of(file) for file in sorted(path.iterdir()) if file.is_file()).encode()
    ).hexdigest()


def _outside(analysis: Analysis, spans: list[Span]) -> Analysis:
    pieces, vectors = analysis
    kept = [index for index, piece in enumerate(pieces) if not piece.span.shared(spans)]
    return [pieces[index] for index in kept], vectors[kept]


def _save_transcript(path: Path, transcript: Transcript, forgotten: list[Span]) -> Transcript:
    words, language = transcript
    kept = [word for word in words if not Span.from_seconds(word.start, word.end).shared(forgotten)], language
    write_bytes(path, _TRANSCRIPT.dump_json(kept))
    return kept


def _name(ledger: Ledger, recording: str) -> str:
    origin = ledger.recordings[recording]
    return origin.title or origin.source


def _array(path: Path, compute: Callable[[], np.ndarray]) -> np.ndarray:
    try:
        array: np.ndarray = np.load(path)
    except (OSError, ValueError, EOFError):
        _save_array(path, array := compute())
    return array


def _save_array(path: Path, array: np.ndarray) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.save(file, array)
