"""The speaker dictionary: a vector for each speaker's accepted speech in each session, without any by telephone."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from annotations.samples import Floats, on_all_cores
from corpus.archive.database import name_words
from corpus.atomic import write_text
from corpus.audio import StoredAudio
from corpus.computed import Computed
from corpus.ledger import Ledger
from schemas.intake import Recording
from schemas.results import Clip, Results
from schemas.speech import Piece

# Of an imported session's clips. If none of these is by telephone, the rest are not decoded: a session seldom changes
# its line, and a stray clip hardly moves a sum.
SPOT_CHECKS = 10


def measure_imports(computed: Computed, ledger: Ledger, results: Results) -> None:
    """The slow part of `update_dictionary`, which needs no lock."""
    heard = (ledger.recordings[key] for key in {clip.recording for clip in results.clips if clip.status == "accepted"})
    if new := [each for each in heard if each.imported and not _telephone_path(computed, each.id).exists()]:
        with computed.watcher.job("Looking for speech by telephone") as advance:
            on_all_cores(lambda recording: _by_telephone(computed, recording), new, advance)


def update_dictionary(database: sqlite3.Connection, computed: Computed, ledger: Ledger, results: Results) -> None:
    """Only the speakers whose clips have changed are looked at."""
    clips: dict[str, list[Clip]] = defaultdict(list)
    for clip in results.clips:
        if clip.status == "accepted":
            clips[clip.speaker].append(clip)
    held = {key: (name, digest) for key, name, digest in database.execute("SELECT id, name, digest FROM speakers")}
    for key in held.keys() - ledger.speakers.keys():
        database.execute("DELETE FROM speakers WHERE id = ?", [key])
        database.execute("DELETE FROM sessions WHERE speaker = ?", [key])
    for key, speaker in ledger.speakers.items():
        digest = hashlib.sha256("".join(f"{c.session}{c.clip}{c.end}" for c in clips[key]).encode()).hexdigest()[:16]
        if held.get(key) != (speaker.name, digest):
            enter(database, key, speaker.name, digest)
            database.execute("DELETE FROM sessions WHERE speaker = ?", [key])
            database.executemany("INSERT INTO sessions VALUES (?,?,?,?,?,?)", _sessions(computed, ledger, clips[key]))


def enter(database: sqlite3.Connection, key: str, name: str, digest: str = "") -> None:
    database.execute("REPLACE INTO speakers VALUES (?,?,?,?,0)", [key, name, name_words(name), digest])


def matrix(blobs: Iterable[bytes]) -> Floats:
    """Stored vectors as rows."""
    rows = list(blobs)
    return np.frombuffer(b"".join(rows), np.float32).reshape(len(rows), -1 if rows else 0)


def _sessions(computed: Computed, ledger: Ledger, clips: list[Clip]) -> Iterator[tuple[object, ...]]:
    """A session's vector is the sum of its clips', each by its length."""
    vectors: dict[tuple[str, int], Floats] = {}
    for recording in dict.fromkeys(clip.recording for clip in clips):
        pieces, found = computed.analysis(ledger, recording, clips[0].speaker)
        narrow = _by_telephone(computed, ledger.recordings[recording], pieces)
        for piece, vector, is_narrow in zip(pieces, found, narrow, strict=True):
            if not piece.mixed:
                vectors[recording, piece.span.start] = vector * (not is_narrow)
    for session in dict.fromkeys(clip.session for clip in clips):
        own = [clip for clip in clips if clip.session == session]
        seconds = np.array([clip.duration for clip in own], np.float32)
        rows = np.array([vectors.get((clip.recording, clip.span.start), 0 * found[0]) for clip in own], np.float32)
        wide_s = float(seconds[rows.any(axis=1)].sum())
        yield own[0].speaker, session, len(own), float(seconds.sum()), wide_s, (seconds @ rows).tobytes()


def _telephone_path(computed: Computed, recording: str) -> Path:
    return computed.path_for(recording, "telephone.json")


def _by_telephone(computed: Computed, recording: Recording, pieces: Sequence[Piece] = ()) -> list[bool]:
    """For each piece. Imported clips come unmeasured, so they are measured here, once."""
    from annotations import quality

    if not recording.imported:
        return [bool(piece.quality and quality.is_narrow(piece.quality.bandwidth_hz)) for piece in pieces]
    with suppress(OSError, ValueError):
        return list(json.loads(_telephone_path(computed, recording.id).read_bytes()))
    audio, cuts = StoredAudio(computed.store.audio(recording.id)), recording.imported.cuts

    @cache
    def is_narrow(number: int) -> bool:
        return quality.is_telephone(audio[slice(*cuts[number].span)])

    suspect = any(map(is_narrow, np.linspace(0, len(cuts) - 1, SPOT_CHECKS, dtype=int).tolist()))
    narrow = [suspect and is_narrow(number) for number in range(len(cuts))]
    write_text(_telephone_path(computed, recording.id), json.dumps(narrow))
    return narrow
