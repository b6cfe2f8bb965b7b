"""People's corrections: to metadata, to sessions, and to who is who. Each is checked before it is recorded."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import Any, TypeVar, cast

from corpus.computed import Computed
from corpus.ledger import Ledger
from corpus.sessions import Sessions
from corpus.standing import dating
from corpus.store import Store
from corpus.survey import Survey
from corpus.voices import Voice, likeness
from schemas.decisions import (
    PERSONAL,
    Confirmation,
    Grouping,
    Occasion,
    OccasionEdit,
    Sameness,
    SpeakerEdit,
    Via,
    current_user,
)
from schemas.errors import InvalidValue, NotFound
from schemas.span import Span
from schemas.speaker import Speaker, speaker_id

Edit = TypeVar("Edit", bound=SpeakerEdit | OccasionEdit)


def edit_speaker(computed: Computed, name: str, changes: dict[str, Any]) -> str:
    """Returns the speaker's id, which stays as it is whatever they are renamed to."""
    store = computed.store
    with store.lock:
        ledger = Ledger(store)
        speaker = ledger.find_speaker(name)
        edited = Speaker.checked(**speaker.model_dump() | changes)
        if edited.id != speaker.id or ledger.speaker_called(edited.name) not in (None, speaker):
            raise InvalidValue(f"name: {edited.name} is somebody else in this corpus, and ids do not change")
        edit = SpeakerEdit(speaker=speaker.id, changes=edited.model_dump(include=set(changes)))
        check_dates(Ledger(store, [edit]), computed, speaker.id)
        store.decide([edit])
    return speaker.id


def edit_session(computed: Computed, session: str, changes: dict[str, Any], speaker: str | None) -> str:
    """Returns the session's id. `speaker` says whose age or style is meant, where several share the session."""
    store = computed.store
    changes = Occasion.checked(**changes).model_dump(exclude_unset=True)
    with store.lock:
        ledger = Ledger(store)
        sessions = Sessions(ledger, computed)
        members = sessions.members(ledger.find_recording(session))
        present = [key for key in ledger.speakers if ledger.sources_of(key).keys() & members]
        meant = [ledger.find_speaker(speaker).id] if speaker else present
        if changes.keys() & PERSONAL and (len(meant) > 1 or meant[0] not in present):
            raise InvalidValue(f"speaker: say with --speaker whose this is: {' or '.join(present)}")
        edits = occasion_edits(members, meant, changes)
        for key in present:
            check_dates(Ledger(store, edits), computed, key, only=members[0])
        store.decide(edits)
    return sessions.of[members[0]]


def occasion_edits(
    recordings: list[str], speakers: list[str], changes: dict[str, Any], via: Via = "edit"
) -> list[OccasionEdit]:
    own = {field: value for field, value in changes.items() if field in PERSONAL}
    common = {field: value for field, value in changes.items() if field not in PERSONAL}
    parts: list[tuple[str | None, dict[str, Any]]] = [(None, common), *((speaker, own) for speaker in speakers)]
    return [
        OccasionEdit(recording=r, speaker=s, changes=fields, via=via)
        for r in recordings
        for s, fields in parts
        if fields
    ]


def check_dates(ledger: Ledger, computed: Computed, speaker: str, only: str | None = None) -> None:
    """Raise `InvalidValue` if any of the speaker's sessions, or `only` this recording's, is impossible for them."""
    sessions = Sessions(ledger, computed)
    for recording, appearance in ledger.sources_of(speaker).items():
        if only is None or sessions.of[only] == sessions.of[recording]:
            dates = dating(ledger, sessions.members(recording), speaker)
            try:
                ledger.speakers[speaker].check_occasion(**dates._asdict(), min_age=ledger.config.rules.min_age)
            except InvalidValue as error:
                raise InvalidValue(str(error) if only else f"{error} ({appearance.source})") from None


def join_sessions(computed: Computed, names: Sequence[str]) -> set[str]:
    """Returns the recordings of the joined session."""
    with computed.store.lock:
        ledger = Ledger(computed.store)
        recordings = list(dict.fromkeys(map(ledger.find_recording, names)))
        if len(recordings) < 2:
            raise InvalidValue("It takes two different sessions or sources to join.")
        sessions = Sessions(ledger, computed)
        # Their other recordings too, or an earlier split of one of those would keep the two apart.
        members = dict.fromkeys(member for recording in recordings for member in sessions.members(recording))
        computed.store.decide([Grouping(recordings=pair, same=True) for pair in pairwise(members)])
    return set(members)


def split_sessions(computed: Computed, names: Sequence[str]) -> set[str]:
    """Take recordings out of their session, or say that sessions are different occasions. Returns all affected."""
    with computed.store.lock:
        ledger = Ledger(computed.store)
        sessions = Sessions(ledger, computed)
        leaving = list(dict.fromkeys(map(ledger.find_recording, names)))
        decisions = []
        distinct = len({sessions.of[recording] for recording in leaving}) == len(leaving) > 1
        for recording in () if distinct else leaving:
            others = [member for member in sessions.members(recording) if member != recording]
            if not others:
                raise InvalidValue(
                    f"{ledger.recordings[recording].source} is a session of its own already. To say that it is of "
                    "another occasion than some other session, name both."
                )
            # The rest stay together even if it was the one that tied them.
            decisions += [
                Grouping(recordings=pair, same=True) for pair in pairwise(o for o in others if o not in leaving)
            ]
            decisions += [Grouping(recordings=(recording, other), same=False) for other in others]
        decisions += [Grouping(recordings=pair, same=False) for pair in combinations(leaving, 2)]
        computed.store.decide(decisions)
    return {recording for decision in decisions for recording in decision.recordings}


def relate_speakers(computed: Computed, names: Sequence[str], *, same: bool) -> set[str]:
    """Say that speakers are one person, who keeps the first one's id, or that they are not. Returns their ids."""
    store = computed.store
    with store.lock:
        ledger = Ledger(store)
        keys = [n if n in ledger.aliases and not same else ledger.find_speaker(n).id for n in names]
        if len(keys := list(dict.fromkeys(keys))) < 2:
            raise InvalidValue("It takes two different speakers; name one that was joined by the id that it had.")
        pairs = [(keys[0], other) for other in keys[1:]] if same else list(combinations(keys, 2))
        decisions = [Sameness(speakers=pair, same=same) for pair in pairs]
        check_dates(Ledger(store, decisions), computed, ledger.aliases.get(keys[0], keys[0]))
        store.decide(decisions)
    return set(keys)


def unsaid(ledger: Ledger, edits: Sequence[Edit]) -> list[Edit]:
    """Less what the same command said already, so that running it again cannot undo an `edit` made since."""
    said: dict[tuple[object, ...], dict[str, Any]] = defaultdict(dict)
    for earlier in ledger.decisions:
        if isinstance(earlier, SpeakerEdit | OccasionEdit):
            said[_subject(earlier)] |= earlier.changes
    return [
        cast(Edit, edit.but(changes=changes))
        for edit in edits
        if (changes := {key: value for key, value in edit.changes.items() if said[_subject(edit)].get(key) != value})
    ]


def _subject(edit: SpeakerEdit | OccasionEdit) -> tuple[object, ...]:
    return edit.speaker, getattr(edit, "recording", None), edit.via


def confirm(computed: Computed, name: str, voice_name: str, *, same: bool = True, also: bool = False) -> str:
    """Record whose a voice is, and return the speaker's id.

    Confirming somebody who talks with a voice that the same person confirmed earlier corrects that earlier word,
    unless `also` says that both are the speaker.
    """
    survey = Survey(Ledger(computed.store), computed)
    speaker = survey.ledger.find_speaker(name)
    voices = survey.evidence[speaker.id].voices
    chosen = _voices_called(voice_name, voices, speaker)
    mistaken: list[Voice] = []
    if same and not also:
        own = [c for c in survey.ledger.confirmations_of(speaker.id) if c.who == current_user()]
        latest = {voice: c.same for c in own if (voice := survey.voice_meant(c, voices))}
        mistaken = [
            v for v, said in latest.items() if said and v not in chosen and _converse(v, chosen[0], voices, survey)
        ]
    computed.store.decide(
        [
            Confirmation(
                speaker=speaker.id, recording=voice.recording, spans=tuple(p.span for p in voice.sample()), same=word
            )
            for voice, word in [*((voice, False) for voice in mistaken), *((voice, same) for voice in chosen)]
        ]
    )
    return speaker.id


def confirm_span(store: Store, name: str, source: str, start_s: float, end_s: float, *, who: str) -> None:
    """Record that the voice heard at this time is the speaker's."""
    ledger = Ledger(store)
    speaker, recording, span = (
        ledger.find_speaker(name).id,
        ledger.find_recording(source),
        Span.from_seconds(start_s, end_s),
    )
    store.decide([Confirmation(speaker=speaker, recording=recording, spans=(span,), same=True, who=who)])


def _voices_called(name: str, voices: list[Voice], speaker: Speaker) -> list[Voice]:
    chosen = [voice for voice in voices if voice.id == name.lower()]
    chosen = chosen or [
        voice for voice in voices if speaker_id(voice.label or voice.tag or "") == speaker_id(name) != ""
    ]
    if len({voice.recording for voice in chosen}) != 1:  # "speaker 1" is somebody else in each file
        options = ", ".join(f"{voice.id} ({voice.talk_s:.0f} s)" for voice in chosen or voices if voice.sample())
        raise NotFound(
            f"{name!r} is not one voice in {speaker.name}'s recordings. Choose from: {options or 'none yet'}"
        )
    return chosen


def _converse(a: Voice, b: Voice, voices: list[Voice], survey: Survey) -> bool:
    """Whether some recording has both of them, as two voices."""
    like_a, like_b = likeness(voices, [a.centre]), likeness(voices, [b.centre])
    link = survey.thresholds.link
    with_a = {v.recording for v in voices if like_a[v] >= link > like_b[v]}
    return a.recording == b.recording or any(v.recording in with_a for v in voices if like_b[v] >= link > like_a[v])
