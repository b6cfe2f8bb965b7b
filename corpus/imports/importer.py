"""The steps of importing clips, for a flow to put in order."""

import hashlib
import os
import re
from collections import defaultdict
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from annotations.hashes import sha256_of
from annotations.samples import Advance, on_all_cores
from corpus.audio import Pcm, is_silent, new_flac, read_clip
from corpus.computed import Computed
from corpus.edits import occasion_edits, unsaid
from corpus.errands import Elsewhere, embed_recording
from corpus.ledger import Ledger
from corpus.outputs import refresh
from corpus.store import Store
from corpus.watcher import Watcher
from schemas.config import Config
from schemas.decisions import OccasionEdit, SpeakerEdit
from schemas.errors import InvalidValue, UnreadableFile
from schemas.imports import ImportReport, Listing, ReadyClip
from schemas.intake import Appearance, Cut, Imported, Recording, recording_id
from schemas.span import RATE, Span
from schemas.speaker import Speaker, speaker_id

Lot = list[tuple[ReadyClip, str]]  # the clips of one recording to be, each with its key

_MOST_IN_A_LOT = 300
_LOTS_AT_A_TIME = 200
_GAP = np.zeros(RATE // 4, np.int16)


class Importer:
    def __init__(
        self, store: Store, config: Config, listing: Listing, watcher: Watcher, computed: Computed | None = None
    ) -> None:
        """Checks the clips' labels and loads the models before it changes anything, or starts the corpus."""
        self.store, self.watcher, self._listing = store, watcher, listing
        self.computed = computed or Computed(store, watcher, config)
        self._speakers = _speakers(listing.clips, Ledger(store) if store.exists() else None, config)
        self.computed.analyser  # noqa: B018
        store.create(config)
        store.configure(config)
        self._failures: list[str] = []
        self._new = self._known = self._forgotten = 0

    def batches(self) -> list[list[Lot]]:
        """The clips that are not in the corpus yet. Each batch counts once it is in, so a rerun goes on from there."""
        ledger = Ledger(self.store)
        imported = (recording.imported for recording in ledger.recordings.values())
        known = {(i.speaker, i.session, cut.file, cut.key) for i in imported if i for cut in i.cuts}
        paths = list(dict.fromkeys(clip.path for clip in self._listing.clips))
        with self.watcher.job("Reading the files") as advance:
            hashes = dict(zip(paths, on_all_cores(self._hash, paths, advance), strict=True))
        lots: dict[tuple[object, ...], Lot] = defaultdict(list)
        for clip in self._listing.clips:
            if not (digest := hashes[clip.path]):
                continue
            key = digest[:24] + (f":{clip.span.start}-{clip.span.end}" if clip.span else "")
            identity = clip.speaker.id, session_id(clip), self._file(clip), key
            if ledger.is_forgotten(clip.speaker.id, key, identity[1]) or ledger.is_forgotten(clip.speaker.name):
                self._forgotten += 1
            elif identity in known:
                self._known += 1
            else:
                known.add(identity)
                lots[*identity[:2], clip.occasion, clip.uploaded, clip.visit].append((clip, key))
        parts = [lot[at : at + _MOST_IN_A_LOT] for lot in lots.values() for at in range(0, len(lot), _MOST_IN_A_LOT)]
        return [parts[at : at + _LOTS_AT_A_TIME] for at in range(0, len(parts), _LOTS_AT_A_TIME)]

    def take_in(self, batch: list[Lot], advance: Advance, elsewhere: Elsewhere | None = None) -> None:
        """Decode the clips, and embed them here or else `elsewhere`."""
        if elsewhere:
            recordings = on_all_cores(self._store_lot, batch)
            where = self.store.root, self.computed.config
            list(elsewhere([partial(embed_recording, *where, each.id) for each in recordings if each], advance))
        else:
            recordings = on_all_cores(lambda lot: self._embedded(self._store_lot(lot)), batch, advance)
        edits: list[SpeakerEdit | OccasionEdit] = []
        appearances = []
        for lot, recording in zip(batch, recordings, strict=True):
            if recording and recording.imported:
                clip, key = lot[0][0], recording.imported.speaker
                edits += occasion_edits([recording.id], [key], clip.occasion.model_dump(exclude_none=True), "import")
                appearances.append(
                    Appearance(speaker=key, recording=recording.id, source=recording.source, key=recording.id)
                )
                self._new += len(recording.imported.cuts)
        for key in dict.fromkeys(appearance.speaker for appearance in appearances):
            edits.append(SpeakerEdit(speaker=key, changes=self._speakers[key], via="import"))
        with self.store.lock:
            self.store.decide(unsaid(Ledger(self.store), edits))
            self.store.take_in(appearances)

    def finish(self) -> ImportReport:
        with self.watcher.job("Looking for copies, and writing the clips"):
            sessions = [session for session in refresh(self.computed).sessions if session.speaker in self._speakers]
        return ImportReport(
            corpus=self.store.root,
            layout=self._listing.layout,
            speakers=len({session.speaker for session in sessions}),
            sessions=len({session.session for session in sessions}),
            clips=self._new,
            known=self._known,
            forgotten=self._forgotten,
            skipped=self._listing.skipped,
            failures=tuple(sorted(self._failures)),
        )

    def _hash(self, path: Path) -> str | None:
        try:
            if path.is_file():
                return sha256_of(path)
            self._failures.append(f"{path}: there is no such file")
        except OSError as error:
            self._failures.append(f"{path}: {error.strerror}")
        return None

    def _file(self, clip: ReadyClip) -> str:
        try:
            return os.path.relpath(clip.path, self._listing.root).replace(os.sep, "/")
        except ValueError:  # on another drive of Windows
            return clip.path.as_posix()

    def _store_lot(self, lot: Lot) -> Recording | None:
        digest, cuts, count, read = hashlib.sha256(), [], 0, lru_cache(1)(read_clip)
        self.store.computed.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=self.store.computed) as scratch:
            with new_flac(audio := Path(scratch, "audio.flac")) as file:
                for clip, key in lot:
                    try:
                        samples = _part(read(clip.path), clip.span)
                    except UnreadableFile as error:
                        self._failures.append(f"{clip.path}: {error}")
                        continue
                    said = {"text": clip.text, "text_origin": clip.text_origin, "text_auto": clip.text_auto}
                    where = {"span": Span(count, count + len(samples)), "file": self._file(clip), "key": key}
                    read_as = {"prompt": clip.prompt, "doubt": clip.doubt}
                    cuts.append(Cut.checked(**where | read_as | (said if clip.text else {})))
                    file.write(samples := np.concatenate([samples, _GAP]))
                    digest.update(samples.tobytes())
                    count += len(samples)
            if not cuts:
                return None
            imported = Imported(
                speaker=clip.speaker.id,
                session=session_id(clip),
                session_known=bool(clip.session),
                visit=clip.visit,
                cuts=tuple(cuts),
            )
            recording = Recording(
                id=recording_id(digest.hexdigest(), imported),
                sha256=digest.hexdigest(),
                samples=count,
                source=str(self._listing.root),
                uploaded=clip.uploaded,
                imported=imported,
            )
            self.store.add_recording(recording, audio)
        return recording

    def _embedded(self, recording: Recording | None) -> Recording | None:
        if recording and recording.imported:
            self.computed.ready_cut(recording)
            if not recording.imported.visit:
                self.computed.fingerprint(recording.id)
        return recording


def session_id(clip: ReadyClip) -> str:
    """A name that is fit for a folder, and that no other speaker has unless they share the session."""
    speaker, given = clip.speaker.id, clip.session or "unknown"
    if clip.session and clip.shared_session:
        name, plain = re.sub(r"[^A-Za-z0-9_-]|^(?=-)", "_", given), given
    else:
        plain = given.lower() if given.lower().startswith(f"{speaker}-") else f"{speaker}-{given.lower()}"
        name = speaker_id(plain)
    fits = name in (plain, f"_{plain}", re.sub(r"[ _]", "-", plain)) and len(name) <= 80
    return name if fits else f"{name[:70]}-{hashlib.sha256(plain.encode()).hexdigest()[:6]}"


def _part(samples: Pcm, span: Span | None) -> Pcm:
    if span and not 0 <= span.start < min(span.end, len(samples)):
        raise UnreadableFile(f"it has nothing from {span.start / RATE} s to {span.end / RATE} s")
    part = samples[span.start : span.end] if span else samples
    if is_silent(part):
        raise UnreadableFile("it is silent" if len(part) else "it is empty")
    return part


def _speakers(clips: list[ReadyClip], ledger: Ledger | None, config: Config) -> dict[str, dict[str, Any]]:
    """What the clips say of each speaker. Raises `InvalidValue` if the corpus knows another person by that id."""
    said: dict[str, dict[str, Any]] = defaultdict(dict)
    for speaker in dict.fromkeys(clip.speaker for clip in clips):
        said[speaker.id] = speaker.model_dump(exclude_none=True, exclude={"id"}) | said[speaker.id]
    speakers = {key: Speaker.checked(id=key, **fields) for key, fields in said.items()}
    for key, occasion, uploaded in dict.fromkeys((clip.speaker.id, clip.occasion, clip.uploaded) for clip in clips):
        when = {"recorded": occasion.recorded, "uploaded": uploaded}
        speakers[key].check_occasion(**when, age=occasion.age, min_age=config.rules.min_age)
    if ledger:
        _check_namesakes(said, ledger)
    return said


def _check_namesakes(said: dict[str, dict[str, Any]], ledger: Ledger) -> None:
    known = [key for key in said if key in ledger.speakers]
    for key in known:
        del said[key]["name"]
    for edit in unsaid(ledger, [SpeakerEdit(speaker=key, changes=said[key], via="import") for key in known]):
        for field in edit.changes.keys() & {"gender", "born"}:
            if (ours := getattr(ledger.speakers[edit.speaker], field)) not in (None, edit.changes[field]):
                raise InvalidValue(
                    f"{field}: {edit.speaker} has {edit.changes[field]} here, but {ours} in the corpus. If this is "
                    "another person, give them another id; if not, correct one of the two."
                )
