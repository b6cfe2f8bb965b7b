"""The steps of merging submissions, for a flow to put in order."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from corpus.checks.rules import broken_rules
from corpus.classwork.archive import Unpacked, submissions_at
from corpus.classwork.claims import is_spelling_of
from corpus.computed import Computed
from corpus.ledger import Ledger
from corpus.outputs import refresh
from corpus.store import Store
from corpus.watcher import Watcher
from schemas.classwork import MergeOutcome, MergeReport
from schemas.config import Config
from schemas.decisions import Decision, Sameness, SpeakerEdit, Verdict, recordings_in, speakers_in
from schemas.errors import InvalidValue, NotFound, UnreadableFile
from schemas.findings import Finding
from schemas.intake import Appearance, Attachment, Intake, Merged
from schemas.record import Record

Entry = TypeVar("Entry", bound=Record)


class Merger:
    def __init__(self, store: Store, config: Config, files: list[Path], watcher: Watcher) -> None:
        """Raises `NotFound`, and starts no corpus, if there is no file to merge at all."""
        self.files: list[Path] = []
        self._unusable: list[MergeOutcome] = []
        for path in files:
            try:
                self.files += submissions_at(path)
            except NotFound as error:
                self._unusable.append(MergeOutcome(file=path, status="refused", detail=str(error)))
        if self._unusable and not self.files:
            raise NotFound("\n".join(f"{outcome.file}: {outcome.detail}" for outcome in self._unusable))
        self._store, self._computed = store, Computed(store, watcher, config)
        store.create(config)
        if store.config() != config:
            self._computed.analyser  # noqa: B018 (a model that cannot be had changes nothing)
            store.configure(config)

    def take_in(self, file: Path) -> MergeOutcome:
        """Its audio is analysed here, and only then does it count: a failure leaves the corpus as it was."""
        self._store.computed.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=self._store.computed) as scratch:
            try:
                plan = _Plan(Ledger(self._store), unpacked := Unpacked(file, Path(scratch)))
                if plan.intake:
                    self._analyse(plan, unpacked)
                    with self._store.lock:
                        plan = _Plan(Ledger(self._store), unpacked)
                        self._store.decide(plan.decisions)
                        self._store.take_in(plan.intake)
            except (UnreadableFile, InvalidValue) as error:
                return MergeOutcome(file=file, status="refused", detail=str(error))
        return plan.outcome(file)

    def finish(self, outcomes: list[MergeOutcome]) -> MergeReport:
        results, ledger = refresh(self._computed), Ledger(self._store)
        keys = {ledger.aliases.get(key, key) for outcome in outcomes for key in outcome.speakers}
        findings = [f for f in [*collisions(ledger), *broken_rules(ledger, results)] if keys & set(f.speakers)]
        return MergeReport(corpus=self._store.root, submissions=(*outcomes, *self._unusable), findings=tuple(findings))

    def _analyse(self, plan: "_Plan", unpacked: Unpacked) -> None:
        appearances = [entry for entry in plan.intake if isinstance(entry, Appearance)]
        keys = dict.fromkeys(appearance.recording for appearance in appearances)
        new = [key for key in keys if not self._store.folder(key).exists()]
        try:
            for key in keys:
                self._store.add_recording(unpacked.recordings[key], unpacked.store.audio(key))
            for entry in plan.intake:
                if isinstance(entry, Attachment):
                    self._store.attach(entry.recording, entry.kind, unpacked.store.folder(entry.recording) / entry.file)
            ledger = Ledger(self._store, plan.decisions, plan.intake)
            for appearance in appearances:
                if appearance.role == "reference":
                    self._computed.reference_vector(appearance.recording)
                elif not self._computed.is_foreign(ledger, appearance.recording):
                    self._computed.analysis(ledger, appearance.recording, appearance.speaker)
        except (UnreadableFile, InvalidValue):
            for key in new:
                self._store.discard(key)
            raise


class _Plan:
    """What a submission adds to the logs."""

    def __init__(self, ledger: Ledger, unpacked: Unpacked) -> None:
        self._ledger, self._unpacked, self._manifest = ledger, unpacked, unpacked.manifest
        self.decisions: list[Decision] = []
        self.intake: list[Intake] = []
        self._earlier = [entry for entry in ledger.merged if self._is_earlier_try(entry)]
        self._known = next((entry for entry in ledger.merged if entry.submission == unpacked.id), None)
        self._superseded = any(entry.packed > self._manifest.packed for entry in self._earlier)
        self._forgotten = self._find_forgotten()
        self._ids = self._known.speakers if self._known else self._choose_ids()
        if self._known or self._superseded or not self._ids:
            return

        appearances = [a for a in unpacked.appearances if a.speaker in self._ids and a not in self._forgotten]
        pairs = {(appearance.speaker, appearance.recording) for appearance in appearances}
        recordings = {recording for _, recording in pairs}
        said = {decision.but(submission=None).model_dump_json() for decision in ledger.decisions}
        for decision in unpacked.decisions:
            if speakers_in(decision) <= self._ids.keys() and recordings_in(decision) <= recordings:
                decision = self._renamed(decision.but(submission=None))
                decision = decision.but(sampled=False) if isinstance(decision, Verdict) else decision
                if decision.model_dump_json() not in said:
                    self.decisions.append(decision.but(submission=unpacked.id))
        replaces = [
            (e.submission, key) for e in self._earlier for key in e.speakers.values() if key in self._ids.values()
        ]
        self.intake += self._attachments(pairs)
        self.intake += [self._renamed(appearance).but(submission=unpacked.id) for appearance in appearances]
        self.intake.append(
            Merged(
                **self._manifest.model_dump(include={"student", "origin", "packed"}),
                submission=unpacked.id,
                speakers=self._ids,
                replaces=tuple(replaces),
            )
        )

    def outcome(self, file: Path) -> MergeOutcome:
        outcome = MergeOutcome(
            file=file, status="merged", student=self._manifest.student, speakers=(*self._ids.values(),)
        )
        if self._forgotten:
            outcome = outcome.but(detail="what was forgotten in this corpus is left out")
        if not self._ids:
            return outcome.but(status="refused", detail="everybody in it was forgotten in this corpus")
        if self._superseded:
            return outcome.but(status="superseded", detail="a later submission of this work is in already")
        return outcome.but(status="known" if self._known else "replaced" if self._earlier else "merged")

    def _is_earlier_try(self, entry: Merged) -> bool:
        """A login is not enough to go by, since half a class may be called `user`."""
        manifest = self._manifest
        if entry.student != manifest.student or entry.submission == self._unpacked.id:
            return False
        if not entry.speakers.keys() & set(manifest.speakers):
            return False
        theirs = (
            e.recording for e in self._ledger.intake if isinstance(e, Appearance) and e.submission == entry.submission
        )
        return entry.origin == manifest.origin or not self._unpacked.recordings.keys().isdisjoint(theirs)

    def _find_forgotten(self) -> list[Appearance]:
        edits = [edit for edit in self._unpacked.decisions if isinstance(edit, SpeakerEdit)]
        gone = {edit.speaker for edit in edits if self._ledger.is_forgotten(edit.changes.get("name") or edit.speaker)}
        return [
            a
            for a in self._unpacked.appearances
            if a.speaker in gone
            or self._ledger.is_forgotten(a.speaker, *self._unpacked.recordings[a.recording].names(), a.key)
        ]

    def _choose_ids(self) -> dict[str, str]:
        """Their own, unless somebody else has it here: two people are never mixed on the strength of a name."""
        ids = {theirs: ours for entry in self._earlier for theirs, ours in entry.speakers.items()}
        appearances = self._unpacked.appearances
        gone = {a.speaker for a in self._forgotten} - {a.speaker for a in appearances if a not in self._forgotten}
        if all(appearance.speaker in gone for appearance in appearances):
            return {}
        own = (d for d in self._ledger.decisions if d.submission == self._unpacked.id)  # left by an interrupted merge
        taken = self._ledger.speakers.keys() - {key for decision in own for key in speakers_in(decision)}
        taken |= {key for entry in self._ledger.intake if isinstance(entry, Appearance) for key in speakers_in(entry)}
        for key in self._manifest.speakers:
            free = (
                name for n in count(1) if (name := key if n == 1 else f"{key[:70]}-{n}") not in {*taken, *ids.values()}
            )
            ids[key] = ids.get(key) or next(free)
        return {key: ids[key] for key in self._manifest.speakers if key not in gone}

    def _attachments(self, pairs: set[tuple[str, str]]) -> Iterator[Attachment]:
        """Labels count for this student's speakers alone. Of two students' captions, the first stay."""
        ledger, own = self._ledger, set(self._ids.values())
        for entry in {(a.recording, a.kind, a.speaker): a for a in self._unpacked.attachments}.values():
            speakers = sorted(
                s for s, recording in pairs if recording == entry.recording and entry.speaker in (None, s)
            )
            shared = any(a.recording == entry.recording and a.speaker not in own for a in ledger.appearances)
            if entry.kind == "labels":
                yield from (entry.but(speaker=self._ids[speaker]) for speaker in speakers)
            elif speakers and not (shared and ledger.attachment(entry.recording, entry.kind)):
                yield entry.but(speaker=None)

    def _renamed(self, entry: Entry) -> Entry:
        if isinstance(entry, Sameness):
            return entry.but(speakers=tuple(self._ids[key] for key in entry.speakers))
        return entry.but(speaker=self._ids[key]) if (key := getattr(entry, "speaker", None)) else entry


def collisions(ledger: Ledger) -> Iterator[Finding]:
    """Speakers of different students with one id or like names, until somebody says whether they are one person."""
    students = {key: entry.student for entry in ledger.merged for key in entry.speakers.values()}
    wanted = {ours: theirs for entry in ledger.merged for theirs, ours in entry.speakers.items()}
    speakers = list(ledger.speakers.values())
    for number, later in enumerate(speakers):
        for first in speakers[:number] if later.id in students else ():
            collides = wanted[later.id] == wanted.get(first.id, first.id)
            pair = first.id, later.id
            if (collides or is_spelling_of(first.name, later.name)) and frozenset(pair) not in ledger.sameness:
                whose = [f"{s.name} ({students.get(s.id, s.collector)})" for s in (first, later)]
                what = f"collide on one id, so the second is in as {later.id}" if collides else "have like names"
                yield Finding(
                    kind="collision",
                    detail=f"{whose[0]} and {whose[1]} {what}",
                    fix=f"`voxcorpus speaker join {' '.join(pair)}` if they are one person, else `speaker split`",
                    speakers=pair,
                )
