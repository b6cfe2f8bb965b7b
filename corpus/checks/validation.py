"""Every problem of a corpus's files and metadata, in one pass."""

import io
import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import soundfile
from pydantic import TypeAdapter, ValidationError

from annotations.hashes import sha256_of
from annotations.samples import in_lots, on_all_cores
from corpus.atomic import write_text
from corpus.audio import describe, hash_of_samples
from corpus.checks.rules import broken_rules
from corpus.clipfiles import contents_of, files_in_wav, known_hashes, render
from corpus.computed import Computed
from corpus.erasure import PLAN
from corpus.ledger import Ledger
from corpus.outputs import refresh
from corpus.releases.history import FILE as HISTORY
from corpus.releases.history import read_history
from corpus.store import CONFIG, DECISIONS, INTAKE, LOGS, Store
from corpus.watcher import Watcher
from schemas.classwork import Claims, Submission
from schemas.config import PRESETS, Config
from schemas.decisions import recordings_in
from schemas.errors import InvalidValue, UnreadableFile
from schemas.findings import Finding
from schemas.intake import Attachment, Intake, Recording
from schemas.record import problems_in
from schemas.release import Manifest, Row, Splits
from schemas.results import Clip, Results
from schemas.span import RATE

_RESTORE = "correct it, or restore the file from a copy"
_REPAIR = "`voxcorpus validate --repair` writes it again"


class _Inspected(Store):
    """Notes each damaged record and reads on without it, where a `Store` stops at the first."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.findings: dict[Finding, None] = {}

    def note(self, file: str, field: str | None, detail: str, fix: str = _RESTORE) -> None:
        self.findings[Finding(kind="schema", file=file, field=field, detail=detail, fix=fix, blocks_release=True)] = (
            None
        )

    def config(self) -> Config:
        try:
            return super().config()
        except UnreadableFile as error:
            self.note_error(CONFIG, error)
            return Config(preset="open", rules=PRESETS["open"])

    def intake(self) -> list[Intake]:
        return [entry for entry in super().intake() if all(map(self._is_whole, recordings_in(entry)))]

    def _is_whole(self, recording: str) -> bool:
        try:
            return bool(self.recording(recording))
        except UnreadableFile as error:
            self.note_error(f"recordings/{recording}/recording.json", error)
            return False

    def _bad_line(self, name: str, number: int, error: ValidationError) -> None:
        for field, problem in problems_in(error):
            self.note(name, field.partition(".")[2] or None, f"line {number}: {problem}")

    def note_error(self, file: str, error: UnreadableFile) -> None:
        cause: BaseException | None = error
        while cause and not isinstance(cause, ValidationError):
            cause = cause.__context__
        if isinstance(cause, ValidationError):
            for field, problem in problems_in(cause):
                self.note(file, field or None, problem)
        else:
            self.note(file, None, str(error).removeprefix(str(self.root / file)).lstrip(": "))


class _LenientLedger(Ledger):
    store: _Inspected

    def _bad_speaker(self, key: str, error: InvalidValue) -> None:
        field, _, problem = str(error).partition(": ")
        self.store.note(DECISIONS, field, f"{key}: {problem}")


def validate(root: Path, watcher: Watcher, only: Collection[str] = ()) -> list[Finding]:
    """With `only` some speakers, the others' audio is not read."""
    store = _Inspected(root)
    ledger = _LenientLedger(store)
    for key in sorted({appearance.speaker for appearance in ledger.appearances} - ledger.speakers.keys()):
        store.note(INTAKE, "speaker", f"{key} has recordings, but no whole record in {DECISIONS}")
    wanted = dict.fromkeys(a.recording for a in ledger.appearances if a.speaker in only) if only else ledger.recordings
    with watcher.job("Checking the recordings") as advance:
        checked = on_all_cores(lambda key: _audio_problem(store, ledger.recordings[key]), [*wanted], advance)
    try:
        read_history(store)
    except UnreadableFile as error:
        store.note_error(HISTORY, error)
    findings = [*store.findings, *filter(None, checked), *_attachment_problems(ledger)]
    # What follows from damaged files cannot be worked out afresh, so the clips are held to the last good results.
    results = store.stored_results(stale=bool(findings))
    if not results and not findings:  # the logs are sound, and a command was cut short before it had followed them
        results = refresh(Computed(store, watcher))
    if (store.root / PLAN).exists():
        detail, fix = "a `forget` was cut short, and files of that person may be left", "run the same `forget` again"
        findings.append(Finding(kind="unfinished", file=PLAN, detail=detail, fix=fix))
    if results:
        clips = [clip for clip in results.clips if clip.speaker in only] if only else results.clips
        findings += [*broken_rules(ledger, results), *_clip_problems(store, clips, watcher)]
        findings += () if only else _strays(store, results)
    return findings


def repair(store: Store, watcher: Watcher) -> None:
    """Write again the clips that are missing or damaged. Nothing else can be made from what is there."""
    damaged = {finding.file or "" for finding in validate(store.root, watcher) if finding.fix == _REPAIR}
    refresh(Computed(store, watcher), damaged)


def export_schemas(folder: Path) -> list[Path]:
    records = {"corpus": Config, "recording": Recording, "splits": Splits, "claims": Claims, "submission": Submission}
    kinds = {name.partition(".")[0]: kind for name, kind in LOGS.items()} | records
    paths = []
    for name, kind in (kinds | {"release": Manifest, "release-row": Row, "clip": Clip, "finding": Finding}).items():
        paths.append(folder / f"{name}.schema.json")
        write_text(paths[-1], json.dumps(TypeAdapter(kind).json_schema(), indent=2) + "\n")
    return paths


def _audio_problem(store: Store, recording: Recording) -> Finding | None:
    path = store.audio(recording.id)
    try:
        if not path.is_file():
            raise UnreadableFile("it is missing")
        if not store.is_vouched_for(recording.id):
            if hash_of_samples(path, at_most=recording.samples) != (recording.sha256, recording.samples):
                raise UnreadableFile("its samples do not have the hash in recording.json")
            with suppress(OSError):  # in a read-only corpus
                store.vouch_for(recording.id)
    except UnreadableFile as error:
        fix = f"restore it from a copy, or delete it and take in {recording.source} again"
        file = f"recordings/{recording.id}/{path.name}"
        return Finding(kind="audio", file=file, field="sha256", detail=str(error), fix=fix, blocks_release=True)
    return None


def _attachment_problems(ledger: Ledger) -> Iterator[Finding]:
    for entry in ledger.intake:
        if isinstance(entry, Attachment) and entry.kind != "video":
            path = ledger.store.folder(entry.recording) / entry.file
            if not path.is_file() or not sha256_of(path).startswith(path.stem.partition("-")[2]):
                file, detail = f"recordings/{entry.recording}/{entry.file}", "it is missing, or has been changed"
                yield Finding(
                    kind="hash", file=file, field=entry.kind, detail=detail, fix=_RESTORE, blocks_release=True
                )


def _clip_problems(store: Store, clips: Sequence[Clip], watcher: Watcher) -> list[Finding]:
    files = contents_of(clips)
    hashes, root = known_hashes(store, files), str(store.root)

    def problem(clip: Clip) -> Finding | None:
        try:
            if not (path := clip.path) or sha256_of(f"{root}/{path}") == hashes.get(path):
                return None
            if (data := Path(root, path).read_bytes()) == render(store, files[path]):
                return None
            kind, field, detail = _damage(data)
        except UnreadableFile:  # its recording, which has been reported
            return None
        except OSError as error:
            kind, field, detail = "missing-clip", "path", f"the clip is missing ({error.strerror})"
        about = {"speakers": (clip.speaker,), "sessions": (clip.session,), "clips": (clip.clip,)}
        return Finding.checked(
            kind=kind, file=path, field=field, detail=detail, fix=_REPAIR, blocks_release=True, **about
        )

    with watcher.job("Checking the clips") as advance:
        return [*filter(None, in_lots(problem, clips, advance))]


def _strays(store: Store, results: Results) -> list[Finding]:
    return [
        Finding(kind="stray-file", file=path, field="path", detail="it is no accepted clip", fix="move it out of wav/")
        for path in sorted(files_in_wav(store) - {clip.path for clip in results.clips})
        if "/." not in path
    ]


def _damage(data: bytes) -> tuple[str, str, str]:
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as file:
            if not file.frames:
                return "empty-clip", "duration", "the clip is empty"
            if (file.format, file.samplerate, file.channels, file.subtype) != ("WAV", RATE, 1, "PCM_16"):
                return "format", "format", f"the clip is {describe(file)}, not 16 kHz mono 16-bit WAV"
    except soundfile.LibsndfileError:
        return (
            ("format", "format", "the clip is not audio") if data else ("empty-clip", "duration", "the clip is empty")
        )
    return "hash", "sha256", "the clip's hash is not that of the samples that it should hold"
