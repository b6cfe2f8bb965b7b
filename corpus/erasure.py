"""The deletions of `forget`. Their plan is on disk meanwhile, since halfway through, the logs no longer tell it."""

import shutil

from corpus.atomic import write_text
from corpus.computed import Computed
from corpus.ledger import Ledger
from corpus.outputs import refresh
from corpus.store import DECISIONS, INTAKE, Store
from corpus.watcher import Watcher
from schemas.decisions import recordings_in, speakers_in
from schemas.intake import Appearance, Intake, Merged, Programme
from schemas.record import Record
from schemas.release import ForgetReport

PLAN = "forgetting.json"


class Erasure(Record):
    keys: frozenset[str]  # the speaker's ids
    wholly: bool  # or else only from some recordings
    pairs: frozenset[tuple[str, str]]  # speakers, each with a recording that they leave
    shared: frozenset[str]  # recordings that stay for others
    deleted: frozenset[str]
    report: ForgetReport

    def keeps(self, entry: Record) -> bool:
        speakers, recordings = speakers_in(entry), recordings_in(entry)
        if recordings & self.deleted or (self.wholly and speakers & self.keys):
            return False
        return not any((speaker, recording) in self.pairs for speaker in speakers for recording in recordings)

    def kept(self, entry: Intake) -> Intake | None:
        if isinstance(entry, Merged) and self.wholly:
            speakers = {theirs: ours for theirs, ours in entry.speakers.items() if ours not in self.keys}
            replaces = tuple(pair for pair in entry.replaces if pair[1] not in self.keys)
            return entry.but(speakers=speakers, replaces=replaces) if speakers else None
        return entry if self.keeps(entry) else None


def erase(store: Store, plan: Erasure, watcher: Watcher) -> None:
    """The caller holds the lock."""
    write_text(store.root / PLAN, plan.model_dump_json(), durable=True)
    store.rewrite(INTAKE, intake := [kept for entry in store.intake() if (kept := plan.kept(entry))])
    store.rewrite(DECISIONS, [decision for decision in store.decisions() if plan.keeps(decision)])
    for recording in plan.deleted:
        store.discard(recording)
    computed, ledger = Computed(store, watcher), Ledger(store)
    for recording in plan.shared:  # whose pieces hold the person's text and vectors
        if recording in ledger.recordings:
            computed.leave_out_forgotten(ledger, recording)
        else:  # only a replaced submission has it
            shutil.rmtree(store.computed / recording, ignore_errors=True)
    for recording in {key for entry in ledger.forgotten for key in entry.speech}:
        computed.leave_out_forgotten_words(ledger, recording)
    takes = [store.takes / key for key in plan.keys if plan.wholly]
    for folder in (store.computed / "fetching", *store.computed.glob("tmp????????"), *takes):
        shutil.rmtree(folder, ignore_errors=True)
    for draft in store.root.glob(".????????.part"):  # a copy of a log, left by a kill
        draft.unlink()
    refresh(Computed(store, watcher))
    if any(isinstance(entry, Programme) for entry in intake):
        from corpus.archive import indexing

        indexing.update(store, watcher)
    (store.root / PLAN).unlink()


def finish_erasing(store: Store, watcher: Watcher) -> ForgetReport | None:
    """Of a `forget` that was cut short, if one was."""
    with store.lock:
        if not (store.root / PLAN).exists():
            return None
        plan = Erasure.model_validate_json((store.root / PLAN).read_bytes())
        appearances = (entry for entry in store.intake() if isinstance(entry, Appearance))
        wanted_since = {a.recording for a in appearances if (a.speaker, a.recording) not in plan.pairs}
        erase(store, plan.but(deleted=plan.deleted - wanted_since), watcher)
    return plan.report
