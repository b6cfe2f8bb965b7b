"""What is computed from each programme of the archive, whoever the corpus's speakers are. All safe to delete."""

from pathlib import Path

import numpy as np

from annotations.samples import Floats
from corpus.atomic import replacing, write_text
from corpus.audio import StoredAudio
from corpus.computed import Computed
from corpus.errands import computed_at
from corpus.ledger import Ledger
from corpus.watcher import Watcher
from schemas.archive import Screen, Soundtrack
from schemas.config import Config, Rules
from schemas.errors import NotFound
from schemas.span import Span


def analyse_programme(
    root: Path, config: Config, recording: str, watcher: Watcher | None = None, *, for_clips: bool = False
) -> None:
    """Leave a programme's turns, vectors and transcript in the store, unless they are there.

    Any process that sees the corpus's folder may do this, beside others: it takes no lock. If clips will be cut from
    the programme, their slower analysis serves for both.
    """
    computed = computed_at(root, config)
    computed.watcher, ledger = watcher or Watcher(), Ledger(store := computed.store)
    if read_soundtrack(path := soundtrack_path(computed, ledger, recording)):
        return
    from annotations.soundtrack import soundtrack_of

    audio, forgotten = StoredAudio(store.audio(recording)), ledger.forgotten_speech(recording)
    words = [w for w in computed.words(ledger, recording) if not Span.from_seconds(w.start, w.end).shared(forgotten)]
    if for_clips:
        pieces, vectors = computed.as_cut(ledger, recording, None)
    else:
        with computed.watcher.job(f"Listening to {ledger.recordings[recording].title}") as advance:
            pieces, vectors = computed.analyser.analyse(audio, Rules(), advance=advance, rough=True)
    pieces = [piece.but(voice=None) if piece.span.shared(forgotten) else piece for piece in pieces]
    write_soundtrack(path, *soundtrack_of(audio, pieces, vectors, words))


def soundtrack_path(computed: Computed, ledger: Ledger, recording: str) -> Path:
    """The rules for clips are no part of its key: changing those should not have a whole archive heard again."""
    captions = ledger.captions(recording)
    text = captions.name if captions else computed.config.models.asr
    return computed.path_for(
        recording, "soundtrack.json", computed.embedder_key, text, ledger.forgotten_speech(recording)
    )


def read_soundtrack(path: Path) -> tuple[Soundtrack, Floats] | None:
    """With a vector for each turn. A damaged one is deleted, so that it is made again."""
    try:
        return Soundtrack.model_validate_json(path.read_bytes()), np.load(path.with_suffix(".npy"))
    except (FileNotFoundError, ValueError, EOFError):
        path.unlink(missing_ok=True)
        return None


def write_soundtrack(path: Path, soundtrack: Soundtrack, vectors: Floats) -> None:
    with replacing(path.with_suffix(".npy")) as draft, draft.open("wb") as file:
        np.save(file, vectors)
    write_text(path, soundtrack.model_dump_json())


def screen_path(computed: Computed, recording: str) -> Path:
    return computed.path_for(recording, "screen.json")


def stored_screen(path: Path) -> Screen | None:
    try:
        return Screen.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return None


def picture_of(ledger: Ledger, recording: str) -> Path | None:
    """The file that may have a programme's picture. One that came as a file is left where it is."""
    if video := ledger.attachment(recording, "video"):
        return ledger.store.folder(recording) / video.file
    source = ledger.programmes[recording].source
    return None if "://" in source else Path(source)


def programme_called(ledger: Ledger, text: str) -> str | None:
    """By its id, its link, its path or its file's name."""
    matches = [
        key
        for key, entry in ledger.programmes.items()
        if text in (key, entry.source, ledger.recordings[key].source, Path(entry.source).name, Path(entry.source).stem)
        or str(Path(text).absolute()) == entry.source
    ]
    if len(matches) > 1:
        raise NotFound(f"{text!r} fits several programmes ({', '.join(matches)}); give its id or its whole path.")
    return matches[0] if matches else None
