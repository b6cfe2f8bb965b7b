"""Opening a submission, which is somebody else's file: nothing in it is trusted until it has been checked."""

import errno
import hashlib
import json
import os
import re
import shutil
import stat
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from annotations.hashes import sha256_of
from corpus.audio import hash_of_samples
from corpus.sources import files_in
from corpus.store import DECISIONS, INTAKE, Store
from schemas.classwork import Submission
from schemas.config import FORMAT
from schemas.decisions import Decision, SpeakerEdit, recordings_in, speakers_in
from schemas.errors import InvalidValue, NotFound, UnreadableFile
from schemas.intake import Appearance, Attachment
from schemas.span import RATE

MANIFEST = "submission.json"

# Far above one student's work, which is a few hours.
MOST_FILES = 20_000
MOST_TEXT_MB = 64  # in one file
MOST_MB = 8000
MOST_HOURS = 100

_NAME = re.compile(
    rf"{MANIFEST}|{INTAKE}|{DECISIONS}|"
    r"recordings/[a-z0-9]{12}/(recording\.json|audio\.flac|(captions|labels)-[0-9a-f]{12}\.[a-z0-9]{1,20})"
)
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, UnicodeError)


def submissions_at(path: Path) -> list[Path]:
    """The file, or every zip file in and under the folder but for hidden ones, such as macOS leaves beside each."""
    if not path.exists():
        raise NotFound("there is no such file or folder")
    if not path.is_dir():
        return [path]
    if (path / MANIFEST).exists():
        raise NotFound("it is a submission that has been unpacked; give the zip file itself")
    if not (files := files_in(path, {".zip"})):
        raise NotFound("it holds no submissions, which are the zip files that `voxcorpus submit` writes")
    return files


def manifest_in(path: Path) -> Submission | None:
    """None unless the file is a submission."""
    try:
        with ZipFile(path) as archive, archive.open(MANIFEST) as file:
            return _manifest(file.read(MOST_TEXT_MB * 10**6))
    except (OSError, KeyError, UnreadableFile, *_DAMAGE):
        return None


class Unpacked:
    """A submission in a scratch folder. Making one raises `UnreadableFile` unless it is whole and keeps to itself."""

    def __init__(self, path: Path, folder: Path) -> None:
        _unpack(path, folder)
        self.store = Store(folder)
        try:
            self.manifest = _manifest((folder / MANIFEST).read_bytes())
            intake, self.decisions = self.store.intake(), self.store.decisions()
            self.appearances = [entry for entry in intake if isinstance(entry, Appearance)]
            self.attachments = [entry for entry in intake if isinstance(entry, Attachment)]
            self.recordings = {a.recording: self.store.recording(a.recording) for a in self.appearances}
            self._check_scope()
            self._check_files()
        except UnreadableFile as error:
            raise UnreadableFile(str(error).replace(f"{folder}{os.sep}", "")) from None
        self.id = _id_of(folder)

    def _check_scope(self) -> None:
        entries: list[Appearance | Attachment | Decision] = [*self.appearances, *self.attachments, *self.decisions]
        for entry in entries:
            if strangers := speakers_in(entry) - {*self.manifest.speakers} or recordings_in(entry) - {*self.recordings}:
                raise UnreadableFile(f"it speaks of {min(strangers)}, which is no part of it")
        named = {edit.speaker for edit in self.decisions if isinstance(edit, SpeakerEdit) and "name" in edit.changes}
        if nameless := {*self.manifest.speakers} - named:
            raise UnreadableFile(f"{DECISIONS} does not say who {min(nameless)} is")
        if sum(recording.samples for recording in self.recordings.values()) > MOST_HOURS * 3600 * RATE:
            raise UnreadableFile(f"it is oversized: it has over {MOST_HOURS} hours of audio")

    def _check_files(self) -> None:
        for key, recording in self.recordings.items():
            try:
                held = hash_of_samples(self.store.audio(key), at_most=recording.samples)
            except UnreadableFile as error:
                raise UnreadableFile(f"recordings/{key}/audio.flac: {error}") from None
            if (recording.id, *held) != (key, recording.sha256, recording.samples):
                raise UnreadableFile(f"recordings/{key}/audio.flac is not the audio that its recording.json describes")
        for attachment in self.attachments:
            path = self.store.folder(attachment.recording) / attachment.file
            if not path.is_file() or path.stem != f"{attachment.kind}-{sha256_of(path)[:12]}":
                raise UnreadableFile(f"{path} is missing, or has been changed")


def _id_of(folder: Path) -> str:
    """The logs name every other file by its hash, so this stands for the whole submission."""
    hashes = "".join(sha256_of(folder / name) for name in (MANIFEST, INTAKE, DECISIONS))
    return hashlib.sha256(hashes.encode()).hexdigest()[:12]


def _manifest(data: bytes) -> Submission:
    try:
        fields = json.loads(data)
        if fields["format"] > FORMAT:
            raise ValueError(f"it is of format {fields['format']}, and this voxcorpus reads up to {FORMAT}; upgrade")
        return Submission.checked(**fields)
    except (ValueError, InvalidValue, KeyError, TypeError, RecursionError) as error:
        raise UnreadableFile(f"{MANIFEST}: {error}") from None


def _unpack(path: Path, folder: Path) -> None:
    if not path.is_file():
        raise UnreadableFile("it is no file")
    try:
        with ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            _check_members(members, shutil.disk_usage(folder).free)
            for member in members:
                (folder / member.filename).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, (folder / member.filename).open("wb") as file:
                    shutil.copyfileobj(packed, file, 1 << 20)  # which stops at the size that was declared
    except _DAMAGE as error:
        raise UnreadableFile(f"it is damaged, or no submission ({error}); ask for it again") from None
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise
        raise UnreadableFile(f"it cannot be read ({error.strerror or error})") from None


def _check_members(members: list[ZipInfo], free_bytes: int) -> None:
    if any(member.filename.endswith(f"/{MANIFEST}") for member in members):
        raise UnreadableFile("it was unpacked and packed again; ask for the file that `voxcorpus submit` wrote")
    for member in members:
        name = member.filename
        if name.startswith(("/", "\\")) or ".." in re.split(r"[/\\]", name) or stat.S_ISLNK(member.external_attr >> 16):
            raise UnreadableFile(f"it holds {name!r}, a path that escapes the archive")
        if not _NAME.fullmatch(name) or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise UnreadableFile(f"it holds {name!r}, which `voxcorpus submit` does not write")
        # FLAC hardly packs any smaller, so audio that claims to is something else.
        if member.file_size > max(MOST_TEXT_MB * 10**6, name.endswith(".flac") * 2 * member.compress_size):
            raise UnreadableFile(f"it is oversized: {name} unpacks to {member.file_size // 10**6} MB")
    size = sum(member.file_size for member in members)
    if len(members) > MOST_FILES or size > min(MOST_MB * 10**6, free_bytes):
        limit = f"{MOST_FILES} files and {min(MOST_MB, free_bytes // 10**6)} MB"
        raise UnreadableFile(f"it is oversized: {len(members)} files and {size // 10**6} MB, where the most is {limit}")
    if missing := {MANIFEST, INTAKE, DECISIONS} - {member.filename for member in members}:
        raise UnreadableFile(f"it is no submission: it has no {min(missing)}")
