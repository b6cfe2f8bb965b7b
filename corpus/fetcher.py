"""Getting one source into the store: its audio decoded, its captions and labels beside it."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from filelock import FileLock

from annotations.captions import read_captions
from annotations.hashes import sha256_of
from annotations.labels import read_labels
from annotations.samples import Advance
from corpus import tracks
from corpus.audio import decode
from corpus.downloader import Downloader
from corpus.ledger import Ledger, differ
from corpus.sources import captions_beside
from corpus.store import Store
from corpus.watcher import Watcher
from schemas.errors import DownloadFailed, InvalidValue, Refused, UnreadableFile, VoxcorpusError
from schemas.intake import Appearance, Attachment, Origin, Programme, Recording, recording_id
from schemas.language import language_of
from schemas.request import Fetching, Source
from schemas.span import RATE
from schemas.speaker import Speaker, speaker_id

_LABELS_OVERRUN_S = 5


class OtherLanguage(VoxcorpusError):
    """A video is known, before it is downloaded, to be in another language than the corpus."""


@dataclass
class Fetched:
    """A recording that is in the store, with the files that came with it. None of it counts until it is taken in."""

    source: Source
    recording: str
    key: str
    attachments: list[Attachment] = field(default_factory=list)
    remark: str | None = None  # what went wrong short of losing the recording


def refuse_forgotten(ledger: Ledger, speaker: str, *sources: str) -> None:
    if ledger.is_forgotten(speaker, *sources):
        raise Refused("it was forgotten in this corpus, and is not taken in again")


class Fetcher:
    def __init__(self, store: Store, fetching: Fetching, watcher: Watcher) -> None:
        self.stop = Event()  # set it to end whatever another thread is fetching
        self.downloader = Downloader(fetching, self.stop)
        self._store, self._fetching, self._watcher = store, fetching, watcher

    def fetch(self, source: Source, speaker: Speaker | None = None) -> Fetched | list[Source]:
        """The recording, or for a playlist its videos. What is in the store already is not fetched again."""
        fetched = self._remote(source, speaker) if source.remote else self._local(source)
        if isinstance(fetched, Fetched) and source.labels:
            fetched.attachments.append(self._labels(source, source.labels, fetched.recording))
        return fetched

    def file(self, path: Path) -> tuple[str, str]:
        """The id of a local file's recording, and its key."""
        try:
            if path.is_dir():
                raise UnreadableFile("the folder holds no audio or video files")
            key = f"sha256:{sha256_of(path)}"
        except OSError as error:
            raise UnreadableFile(f"it cannot be opened ({error.strerror})") from None
        refuse_forgotten(Ledger(self._store), "", key)
        with self._workspace(key) as folder:
            return self._stored(key) or self._decode(path, Origin(source=str(path), title=path.stem), key, folder), key

    def known(self, source: Source) -> Fetched | None:
        """A link's recording, if there is nothing left to ask the site for."""
        ledger = Ledger(self._store)
        entries: list[Appearance | Programme] = [*ledger.appearances, *ledger.programmes.values()]
        for a in entries:
            origin = ledger.recordings[a.recording]
            if (
                not source.info
                and source.location in (a.source, origin.source)
                and self._store.audio(a.recording).exists()
            ):
                lacks_captions = origin.has_captions and not ledger.attachment(a.recording, "captions")
                lacks_video = self._fetching.video and not ledger.attachment(a.recording, "video")
                return None if lacks_captions or lacks_video else Fetched(source, a.recording, a.key)
        return None

    def _local(self, source: Source) -> Fetched:
        path = Path(source.location)
        fetched = Fetched(source, *self.file(path))
        if beside := captions_beside(path, source.occasion.language or self._store.config().language):
            self._add_captions(fetched, *beside)
        return fetched

    def _remote(self, source: Source, speaker: Speaker | None) -> Fetched | list[Source]:
        if known := self.known(source):
            return known
        whose = speaker.id if speaker else ""
        refuse_forgotten(Ledger(self._store), whose, source.location)
        info = source.info or self.downloader.probe(source.location)
        if "entries" in info:
            return self._videos(source, info)
        info = tracks.without_dubs(info)
        origin, key = tracks.origin_of(info, source.location), tracks.key_of(info)
        ledger, occasion = Ledger(self._store), source.occasion
        refuse_forgotten(ledger, whose, origin.source, key)
        language = occasion.language or origin.language
        if differ(ledger.config.language, language):
            raise OtherLanguage(f"it is in '{language}', and the corpus in '{ledger.config.language}'")
        if speaker and not self._stored(key):
            min_age = ledger.config.rules.min_age
            speaker.check_occasion(
                recorded=occasion.recorded, uploaded=origin.uploaded, age=occasion.age, min_age=min_age
            )

        with self._workspace(key) as folder:
            if not (recording := self._stored(key)):
                with self._job(f"Downloading {origin.title}") as advance:
                    media, track = self.downloader.media(info, folder, advance)
                recording = self._decode(media, origin.but(audio_track=track), key, folder)
            fetched = Fetched(source, recording, key)
            try:
                if (captions := tracks.captions_of(info, language)) and not ledger.attachment(recording, "captions"):
                    self._add_captions(
                        fetched, self.downloader.captions(info, captions, folder), language_of(captions.track)
                    )
                if self._fetching.video and not ledger.attachment(recording, "video"):
                    with self._job(f"Downloading the video of {origin.title}") as advance:
                        video, _ = self.downloader.media(info, folder, advance, video=True)
                    fetched.attachments.append(self._store.attach(recording, "video", video))
            except DownloadFailed as error:
                fetched.remark = f"the audio is in, but not its captions or picture, because {error}"
        return fetched

    def _videos(self, source: Source, playlist: tracks.Info) -> list[Source]:
        entries = [entry for entry in playlist["entries"] if entry]
        if not entries:
            raise DownloadFailed("the playlist is empty")
        if source.labels and len(entries) > 1:
            raise InvalidValue("labels: a label file cannot go with a whole playlist; give its video's own link")
        flat = [entry.get("_type") in ("url", "url_transparent") for entry in entries]
        return [
            source.but(location=entry["url"]) if is_flat else source.but(info=entry)
            for entry, is_flat in zip(entries, flat, strict=True)
        ]

    def _add_captions(self, fetched: Fetched, path: Path, language: str | None) -> None:
        try:
            read_captions(path)
        except UnreadableFile as error:
            fetched.remark = f"its clips have no text: {error}"
        else:
            fetched.attachments.append(self._store.attach(fetched.recording, "captions", path, language=language))

    def _labels(self, source: Source, path: Path, recording: str) -> Attachment:
        stem = Path(source.location).stem
        turns = read_labels(path, recording=stem)
        end_s, length_s = max(turn.span.end for turn in turns) / RATE, self._store.recording(recording).samples / RATE
        if end_s > length_s + _LABELS_OVERRUN_S:
            raise InvalidValue(
                f"labels: {path} runs to {end_s:.0f} s and the audio to {length_s:.0f} s; is it another's?"
            )
        names = sorted({turn.voice for turn in turns})
        if (label := source.occasion.label) and speaker_id(label) not in map(speaker_id, names):
            raise InvalidValue(f"label: {path} has no {label!r}; it has {', '.join(names)}")
        return self._store.attach(recording, "labels", path, stem=stem)

    def _decode(self, media: Path, origin: Origin, key: str, folder: Path) -> str:
        with self._job(f"Decoding {origin.title}") as advance:
            sha256, samples = decode(media, folder / "audio.decoded", advance)
        recording = recording_id(sha256)
        refuse_forgotten(Ledger(self._store), "", recording)
        self._store.add_recording(
            Recording(id=recording, sha256=sha256, samples=samples, **vars(origin)), folder / "audio.decoded"
        )
        self._scratch(key).with_suffix(".id").write_text(recording)
        return recording

    def _stored(self, key: str) -> str | None:
        """The recording of this key, even if the run that decoded it was killed before taking it in."""
        note = self._scratch(key).with_suffix(".id")
        taken = (e.recording for e in self._store.intake() if isinstance(e, Appearance | Programme) and e.key == key)
        recording = next(taken, note.read_text() if note.exists() else None)
        return recording if recording and self._store.audio(recording).exists() else None

    def _scratch(self, key: str) -> Path:
        return self._store.computed / "fetching" / hashlib.sha256(key.encode()).hexdigest()[:16]

    @contextmanager
    def _workspace(self, key: str) -> Iterator[Path]:
        """A folder that one run at a time may use. It outlives an interruption, so that a download can go on."""
        folder = self._scratch(key)
        with FileLock(folder.with_suffix(".lock")):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                yield folder
            except (UnreadableFile, Refused):
                shutil.rmtree(folder)
                raise
            shutil.rmtree(folder)

    @contextmanager
    def _job(self, description: str) -> Iterator[Advance]:
        with self._watcher.job(description) as advance:

            def unless_stopped(share: float) -> None:
                if self.stop.is_set():
                    raise KeyboardInterrupt
                advance(share)

            yield unless_stopped
