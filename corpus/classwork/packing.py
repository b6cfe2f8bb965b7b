"""Checking a student's work against the class's rules, and packing it into one file."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from corpus.atomic import replacing
from corpus.checks.validation import validate
from corpus.classwork.archive import MANIFEST, manifest_in
from corpus.classwork.claims import holder_of, read_claims
from corpus.computed import Computed
from corpus.ledger import Ledger
from corpus.outputs import is_up_to_date, reconfigure, refresh
from corpus.sources import public_name
from corpus.store import DECISIONS, INTAKE, Store, log_lines
from corpus.watcher import Watcher
from schemas.classwork import Claims, Submission, SubmitReport
from schemas.config import Config
from schemas.decisions import recordings_in, speakers_in
from schemas.errors import InvalidValue, Refused
from schemas.findings import Finding
from schemas.intake import Appearance, Attachment
from schemas.speaker import Speaker, speaker_id

SHORTFALLS = ("quota", "too-few-sessions")  # which a student may own up to, and submit anyway


def follow_class(store: Store, claims: Path, watcher: Watcher) -> Claims:
    """Give the corpus, which need not exist, the language and rules in the claims file."""
    shared = read_claims(claims)
    config = store.config() if store.exists() else Config()
    wanted = config.but(claims=str(claims.absolute()), language=shared.language or config.language, rules=shared.rules)
    if wanted != config:
        watcher.note(f"{store.root} now follows the rules in {claims}.")
        reconfigure(store, wanted, watcher)
    return shared


def submit(
    store: Store,
    names: list[str],
    *,
    student: str,
    out: Path | None,
    claims: Path | None,
    anyway: bool,
    watcher: Watcher,
) -> SubmitReport:
    shared = follow_class(store, claims, watcher) if claims else None
    with store.lock:
        ledger = Ledger(store)
        speakers = [ledger.find_speaker(name) for name in names] or list(ledger.speakers.values())
        if not (keys := tuple(dict.fromkeys(speaker.id for speaker in speakers))):
            raise InvalidValue(f"{store.root} has nobody to submit yet. Start with `voxcorpus collect`.")
        if not is_up_to_date(store):
            refresh(Computed(store, watcher))
        findings = [f for f in validate(store.root, watcher, keys) if not f.speakers or set(f.speakers) & set(keys)]
        findings += _unclaimed(shared, speakers, student, claims) if shared else ()
        if any(not anyway or finding.kind not in SHORTFALLS for finding in findings):
            return SubmitReport(file=None, speakers=keys, findings=tuple(findings))
        name = f"{keys[0] if len(keys) == 1 else speaker_id(student) or 'submission'}.zip"
        path = out if out and (out.is_file() or (out.suffix and not out.is_dir())) else Path(out or "", name)
        _pack(ledger, {*keys, *(alias for alias, key in ledger.aliases.items() if key in keys)}, student, path)
    return SubmitReport(file=path.absolute(), speakers=keys, findings=tuple(findings))


def _unclaimed(shared: Claims, speakers: list[Speaker], student: str, file: Path | None) -> Iterator[Finding]:
    for speaker in speakers:
        if not (claim := holder_of(shared, speaker.name)) or claim.student != student:
            yield Finding(
                kind="claim",
                file=str(file),
                field="claims",
                detail=f"{speaker.name} is claimed by {claim.student if claim else 'nobody'}, not by {student}",
                fix="if that is you, say so with --student" if claim else "`voxcorpus claim NAME`",
                speakers=(speaker.id,),
            )


def _check_place(path: Path, manifest: Submission) -> None:
    """A class may hand in to one folder, where only a student's own earlier file is theirs to replace."""
    if not (path.exists() and path.stat().st_size):
        return
    if not (earlier := manifest_in(path)):
        raise Refused(f"{path} is there already and is no submission, so it is not overwritten.")
    if earlier.student != manifest.student and earlier.origin != manifest.origin:
        raise Refused(f"{path} is {earlier.student}'s submission, so it is not overwritten. Name another with --out.")


def _pack(ledger: Ledger, keys: set[str], student: str, path: Path) -> None:
    """What came in and what people decided. Nothing computed goes, nor any path of the student's machine."""
    store = ledger.store
    appearances = [a for a in ledger.appearances if a.speaker in keys]
    recordings = {appearance.recording for appearance in appearances}
    attachments = [entry for entry in ledger.intake if isinstance(entry, Attachment) and entry.kind != "video"]
    attachments = [a for a in attachments if a.recording in recordings and speakers_in(a) <= keys]
    decisions = [d for d in ledger.decisions if speakers_in(d) <= keys and recordings_in(d) <= recordings]
    first = next(entry for entry in ledger.intake if isinstance(entry, Appearance))
    manifest = Submission(
        student=student,
        origin=hashlib.sha256(first.model_dump_json().encode()).hexdigest()[:12],
        packed=max(*(a.at for a in appearances), *(d.at for d in decisions), *(f.at for f in ledger.forgotten)),
        speakers=tuple(sorted(keys)),
    )
    _check_place(path, manifest)
    texts = {
        MANIFEST: manifest.model_dump_json(indent=2).encode(),
        INTAKE: log_lines([*attachments, *(a.but(source=public_name(a.source), submission=None) for a in appearances)]),
        DECISIONS: log_lines([decision.but(submission=None) for decision in decisions]),
    }
    for key in sorted(recordings):
        recording = ledger.recordings[key].but(source=public_name(ledger.recordings[key].source))
        texts[f"recordings/{key}/recording.json"] = recording.model_dump_json(indent=2, exclude_none=True).encode()
    files = {store.folder(a.recording) / a.file for a in attachments} | {store.audio(key) for key in recordings}
    with replacing(path, durable=True) as draft, ZipFile(draft, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, data in texts.items():
            archive.writestr(name, data)
        for file in sorted(files):
            archive.write(file, file.relative_to(store.root), ZIP_STORED if file.suffix == ".flac" else ZIP_DEFLATED)
