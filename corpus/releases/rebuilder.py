"""The steps of fetching the audio of a release that came with links only, for a flow to put in order."""

import hashlib
import shutil
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np

from annotations.fingerprints import PRECISION, Index, fingerprint, within
from annotations.hashes import sha256_of
from corpus import tracks
from corpus.atomic import new_folder, write_bytes, write_text
from corpus.audio import StoredAudio, decode, require_ffmpeg, wav_bytes
from corpus.downloader import Downloader
from corpus.releases.comparing import checksums
from corpus.releases.reader import CHECKSUMS, FINGERPRINTS, LOST_TRIALS, REBUILT, Release
from corpus.sources import composed, media_in, was_fetched
from corpus.watcher import Watcher
from schemas.errors import DownloadFailed, InvalidValue, UnreadableFile
from schemas.release import Credit, Extract, Rebuilt
from schemas.request import Fetching
from schemas.span import Span


class Rebuilder:
    """It adds `wav/` and a record of what was lost, and changes no released file. A rerun fetches the rest."""

    def __init__(
        self, release: Release, out: Path | None, sources: Path | None, fetching: Fetching, watcher: Watcher
    ) -> None:
        if not release.manifest.links_only:
            raise InvalidValue(f"{release.root} came with its audio, so there is nothing to rebuild.")
        if sources and not sources.is_dir():
            raise InvalidValue(f"sources: there is no folder {sources}")
        require_ffmpeg()
        self._release = _copied(release, out) if out else release
        self._files = {composed(file.name): file for file in media_in(sources)} if sources else {}
        self._downloader, self._watcher = Downloader(fetching, Event(), own_links=False), watcher
        self._lost: dict[str, str] = {}
        self.wanted: dict[str, list[Extract]] = defaultdict(list)  # by recording
        inexact = self._release.rebuilt.inexact if self._release.rebuilt else {}
        for path, extract in release.extracts.items():
            file = self._release.root / path
            if not file.is_file() or sha256_of(file) not in (extract.sha256, inexact.get(path)):
                file.unlink(missing_ok=True)
                self.wanted[extract.recording].append(extract)

    def restore(self, recording: str) -> None:
        credit, extracts = self._release.credits[recording], self.wanted[recording]
        with TemporaryDirectory() as scratch:
            try:
                media, flac = self._fetch(credit, Path(scratch)), Path(scratch, "decoded")
                unchanged = decode(media, flac)[0] == credit.sha256
            except (DownloadFailed, UnreadableFile) as error:
                self._lost |= {extract.path: f"{credit.source}: {error}" for extract in extracts}
                return
            audio = StoredAudio(flac)
            spans = self._find(audio, extracts) if not unchanged else [extract.span for extract in extracts]
            for extract, span in zip(extracts, spans, strict=True):
                if span:
                    write_bytes(self._release.root / extract.path, wav_bytes(audio.pcm(span)))
                else:
                    self._lost[extract.path] = f"{credit.source}: this speech is no longer in it"

    def finish(self) -> Rebuilt:
        root, extracts = self._release.root, self._release.extracts
        hashes = {path: sha256_of(root / path) for path in extracts if path not in self._lost}
        enrolled = defaultdict(set)
        for row in self._release.listed:
            if row.split == "train":
                enrolled[row.speaker].add(row.path in self._lost)
        gone = {path.removeprefix("wav/") for path in self._lost} | {s for s, lost in enrolled.items() if all(lost)}
        lost = {
            file.name: [line for line in file.read_text("utf-8").splitlines() if not gone.isdisjoint(_sides(line))]
            for file in sorted(root.glob("trials/*-*.txt"))
        }
        rebuilt = Rebuilt(
            clips=len(hashes),
            lost_clips=self._lost,
            lost_trials={name: len(lines) for name, lines in lost.items() if lines},
            inexact={path: digest for path, digest in hashes.items() if digest != extracts[path].sha256},
        )
        write_text(root / LOST_TRIALS, "".join(f"{name} {line}\n" for name, lines in lost.items() for line in lines))
        write_text(root / REBUILT, rebuilt.model_dump_json(indent=2) + "\n")
        return rebuilt

    def _fetch(self, credit: Credit, folder: Path) -> Path:
        if not was_fetched(credit.source):
            if not (file := self._files.get(composed(credit.source))):
                raise UnreadableFile("it was a file and not a link; name a folder that has it with --sources")
            return file
        info = self._downloader.probe(credit.source)
        if "entries" in info:  # a page with the video in it
            if not (entries := [entry for entry in info["entries"] if entry and entry.get("title") == credit.title]):
                raise DownloadFailed("the page no longer has this video")
            info = entries[0]
        with self._watcher.job(f"Downloading {credit.title or credit.source}") as advance:
            return self._downloader.media(tracks.without_dubs(info), folder, advance)[0]

    def _find(self, audio: StoredAudio, extracts: list[Extract]) -> list[Span | None]:
        """Each clip by its own fingerprint, since an upload may have gained or lost audio anywhere."""
        path = self._release.root / FINGERPRINTS / f"{extracts[0].recording}.npy"
        try:
            landmarks = np.load(path)
        except (OSError, ValueError, EOFError):
            raise UnreadableFile(f"{path} is missing or damaged; get the release again") from None
        index = Index({"": fingerprint(audio)})
        spans: list[Span | None] = []
        shifts: dict[int, int] = {}  # for each that the fingerprints gave, the one to use
        for extract in extracts:
            if (rough := index.shift_of(within(landmarks, [extract.span]))) is None:
                spans.append(None)
                continue
            near = next((known for known in shifts if abs(known - rough) <= PRECISION), None)
            shift = shifts.setdefault(rough, _exact_shift(audio, extract, rough)) if near is None else shifts[near]
            span = Span(extract.start + shift, extract.end + shift)
            spans.append(span if span.start >= 0 and span.end <= len(audio) else None)
        return spans


def _sides(trial: str) -> list[str]:
    fields = trial.split()
    return fields[:2] if trial.endswith("TARGET") else fields[1:]


def _exact_shift(audio: StoredAudio, extract: Extract, rough: int) -> int:
    """The shift that gives the very samples that were released, if one near `rough` does."""
    first = max(extract.start + rough - PRECISION, 0)
    samples, length = audio.pcm(Span(first, extract.end + rough + PRECISION)), extract.span.length
    header = wav_bytes(np.zeros(length, np.int16))[: -2 * length]
    for start in range(len(samples) - length + 1):
        if hashlib.sha256(header + samples[start : start + length].tobytes()).hexdigest() == extract.sha256:
            return first + start - extract.start
    return rough


def _copied(release: Release, out: Path) -> Release:
    if (out / CHECKSUMS).is_file() and checksums(out) == checksums(release.root):  # from an earlier run
        return Release(out)
    release.refuse_within(out)
    with new_folder(out) as draft:
        for name in [CHECKSUMS, *checksums(release.root)]:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(release.root / name, draft / name)
    return Release(out)
