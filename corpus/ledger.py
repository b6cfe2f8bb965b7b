"""What the logs add up to: the speakers, their recordings, and what is known of each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from rapidfuzz import process

from corpus.store import DECISIONS, Store
from schemas.decisions import (
    Confirmation,
    Correction,
    Decision,
    Grouping,
    Occasion,
    OccasionEdit,
    Recognition,
    Recut,
    Retraction,
    Sameness,
    SpeakerEdit,
    Verdict,
)
from schemas.errors import InvalidValue, NotFound, UnreadableFile
from schemas.forgotten import mark
from schemas.intake import Appearance, Attachment, Intake, Merged, Programme, Recording, Sighting
from schemas.record import Record
from schemas.span import Span, support
from schemas.speaker import Speaker, speaker_id

_SHORTEST_PREFIX = 4
_ROLES = ("found", "seen", "searched", "given")  # each says more than those before it

Entry = TypeVar("Entry", bound=Record)


class Ledger:
    """A snapshot of a store, as it would be with the `planned` decisions and the `coming` intake."""

    def __init__(self, store: Store, planned: Sequence[Decision] = (), coming: Sequence[Intake] = ()) -> None:
        self.store = store
        self.config = store.config()
        self.intake = [*store.intake(), *coming]
        said = [*store.decisions(), *planned]
        taken_back = {(d.who, moment) for d in said if isinstance(d, Retraction) for moment in d.moments}
        self.decisions = [d for d in said if (d.who, d.at) not in taken_back] if taken_back else said
        self.forgotten = store.forgotten()
        self._marks = {each for entry in self.forgotten for each in entry.marks}

        self.sameness = {frozenset(d.speakers): d for d in self.decisions if isinstance(d, Sameness)}
        self.aliases = _aliases(self.sameness.values())
        self.merged = [entry for entry in self.intake if isinstance(entry, Merged)]
        replaced = {pair for entry in self.merged for pair in entry.replaces}
        current = [e for e in self.intake if isinstance(e, Appearance) and (e.submission, e.speaker) not in replaced]
        self.appearances = self._of_kind(Appearance, current)
        self.programmes = {entry.recording: entry for entry in self._of_kind(Programme, self.intake)}
        held = [*(appearance.recording for appearance in self.appearances), *self.programmes]
        self.recordings: dict[str, Recording] = {recording: store.recording(recording) for recording in held}
        self.sightings = {(entry.speaker, entry.recording): entry for entry in self._of_kind(Sighting, self.intake)}
        self.recognitions = self._of_kind(Recognition, self.decisions)
        self.confirmations = self._of_kind(Confirmation, self.decisions)
        self._confirmations: dict[str, list[Confirmation]] = defaultdict(list)
        for confirmation in self.confirmations:
            self._confirmations[confirmation.speaker].append(confirmation)
        self.verdicts = self._of_kind(Verdict, self.decisions)
        self.corrections = self._of_kind(Correction, self.decisions)
        self._drawn: dict[tuple[str, str | None], list[Recut | Correction]] = defaultdict(list)
        for drawn in self.decisions:
            if isinstance(drawn, Recut | Correction):
                self._drawn[drawn.recording, self.aliases.get(drawn.speaker, drawn.speaker)].append(drawn)
        self.groupings = self._of_kind(Grouping, self.decisions)
        self._attachments = {(a.recording, str(a.kind), a.speaker): a for a in self._of_kind(Attachment, self.intake)}

        self._occasions: dict[tuple[str, str | None], dict[str, Any]] = defaultdict(dict)
        for edit in self._of_kind(OccasionEdit, self.decisions):
            self._occasions[edit.recording, edit.speaker].update(edit.changes)
        self._sources: dict[str, dict[str, Appearance]] = defaultdict(dict)
        self._references: dict[str, list[str]] = defaultdict(list)
        for appearance in self.appearances:
            if appearance.role == "reference":
                self._references[appearance.speaker].append(appearance.recording)
            else:
                earlier = self._sources[appearance.speaker].setdefault(appearance.recording, appearance)
                if _ROLES.index(appearance.role) > _ROLES.index(earlier.role):
                    self._sources[appearance.speaker][appearance.recording] = appearance

        withdrawn = {speaker for _, speaker in replaced} - {a.speaker for a in self.appearances}
        self.speakers: dict[str, Speaker] = {}
        for key, fields in self._speaker_fields().items():
            try:
                self.speakers |= {} if key in withdrawn else {key: Speaker.checked(**fields | {"id": key})}
            except InvalidValue as error:
                if planned:
                    raise
                self._bad_speaker(key, error)

    def attachment(self, recording: str, kind: str, speaker: str | None = None) -> Attachment | None:
        return self._attachments.get((recording, kind, speaker)) or self._attachments.get((recording, kind, None))

    def occasion(self, recording: str, speaker: str | None = None) -> Occasion:
        """What people said of a recording, and otherwise what its source said."""
        origin = self.recordings[recording]
        captions = self.attachment(recording, "captions")
        fields = {
            "channel": origin.channel,
            "licence": origin.licence,
            "language": origin.language or (captions.language if captions else None),
        }
        return Occasion.checked(**fields | self._occasions[recording, None] | self._occasions[recording, speaker])

    def captions(self, recording: str) -> Path | None:
        """The recording's captions, unless they are a translation."""
        found = self.attachment(recording, "captions")
        if not found or differ(found.language, self.occasion(recording).language):
            return None
        return self.store.folder(recording) / found.file

    def drawn(self, recording: str, speaker: str | None) -> list[Recut | Correction]:
        """What fixes the bounds of a speaker's clips, oldest first. Corrected text would fit no other cut."""
        return self._drawn.get((recording, speaker), [])

    def sources_of(self, speaker: str) -> dict[str, Appearance]:
        """By recording, in the order they came in. A recording that was both searched for and given counts as given."""
        return self._sources[speaker]

    def references_of(self, speaker: str) -> list[str]:
        return self._references[speaker]

    def confirmations_of(self, speaker: str) -> list[Confirmation]:
        return self._confirmations[speaker]

    def collected(self) -> list[str]:
        """The recordings that are not just references, in the order they first came in."""
        current = {a.recording for a in self.appearances if a.role != "reference"}
        ever = (e.recording for e in self.intake if isinstance(e, Appearance) and e.role != "reference")
        return [recording for recording in dict.fromkeys(ever) if recording in current]

    def is_forgotten(self, speaker: str, *sources: str) -> bool:
        """Whether this person was, or any of these links, keys and recordings was, for them or for everybody."""
        marks = (mark(speaker=who, source=source) for source in ("", *sources) for who in (speaker, ""))
        return bool(self._marks) and not self._marks.isdisjoint(marks)

    def forgotten_speech(self, recording: str) -> list[Span]:
        return support(span for entry in self.forgotten for span in entry.speech.get(recording, ()))

    def speaker_called(self, name: str) -> Speaker | None:
        slug = speaker_id(name)
        named = (speaker for speaker in self.speakers.values() if speaker_id(speaker.name) == slug)
        return self.speakers.get(name) or next(named, None) or self.speakers.get(self.aliases.get(slug, slug))

    def find_speaker(self, name: str) -> Speaker:
        if speaker := self.speaker_called(name):
            return speaker
        close = process.extractOne(name, [speaker.name for speaker in self.speakers.values()], score_cutoff=60)
        hint = f"Did you mean {close[0]}?" if close else "`voxcorpus list speakers` shows who is."
        raise NotFound(f"Nobody called {name!r} is in {self.store.root}. {hint}")

    def find_recording(self, text: str) -> str:
        """By a session's id, the start of its own id, its URL, its path or its file's name."""
        matches = set()
        for recording in self.collected():
            if (imported := self.recordings[recording].imported) and text == imported.session:
                return recording
        for a in self.appearances:
            names = (a.source, self.recordings[a.recording].source, Path(a.source).name, Path(a.source).stem)
            by_id = len(text) >= _SHORTEST_PREFIX and a.recording.startswith(text)
            if a.role != "reference" and (by_id or text in names or str(Path(text).absolute()) == a.source):
                matches.add(a.recording)
        if len(matches) != 1:
            problem = (
                f"fits several recordings ({', '.join(sorted(matches))})" if matches else "is no session or source"
            )
            raise NotFound(f"{text!r} {problem}. `voxcorpus list sessions` shows their ids.")
        return matches.pop()

    def _of_kind(self, kind: type[Entry], entries: Iterable[Record]) -> list[Entry]:
        """With each speaker under the id that stayed, where two were joined."""
        return [
            entry.but(speaker=self.aliases[key]) if (key := getattr(entry, "speaker", "")) in self.aliases else entry
            for entry in entries
            if isinstance(entry, kind)
        ]

    def _speaker_fields(self) -> dict[str, dict[str, Any]]:
        speakers: dict[str, dict[str, Any]] = defaultdict(dict)
        for edit in self.decisions:
            if isinstance(edit, SpeakerEdit):
                speakers[edit.speaker].setdefault("collector", edit.who)
                speakers[edit.speaker].update(edit.changes)
        for alias, key in self.aliases.items():
            speakers[key] = speakers.pop(alias, {}) | speakers[key]
        return speakers

    def _bad_speaker(self, key: str, error: InvalidValue) -> None:
        raise UnreadableFile(f"{self.store.root / DECISIONS}: {key}: {error}") from None


def differ(language: str | None, other: str | None) -> bool:
    """Whether two languages are both known, and not the same."""
    return bool(language and other and language != other)


def _aliases(words: Iterable[Sameness]) -> dict[str, str]:
    aliases: dict[str, str] = {}
    for word in words:
        kept, gone = (aliases.get(key, key) for key in word.speakers)
        if word.same and kept != gone:
            aliases = {alias: kept if key == gone else key for alias, key in aliases.items()} | {gone: kept}
    return aliases
