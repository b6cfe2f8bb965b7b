"""People's words on the archive's turns: right, wrong, a name for an unknown voice, and joining the corpus."""

from corpus.archive import database as index
from corpus.archive.dictionary import enter
from corpus.archive.indexing import update
from corpus.archive.naming import name_turns
from corpus.archive.searching import TURNS, Archive, archive_in
from corpus.computed import Computed
from corpus.ledger import Ledger
from corpus.sources import speaker_from
from corpus.store import Store
from corpus.verdicts import flaw
from schemas.archive import Hit
from schemas.decisions import Confirmation, Decision, Recognition, Retraction, SpeakerEdit, Verdict, current_user
from schemas.errors import InvalidValue, Refused
from schemas.intake import Appearance
from schemas.span import Span
from schemas.speaker import Speaker

NAMING_S = 45  # of a voice's turns carry the name that it is given; the rest are found from those


def mark_turn(store: Store, turn: str, *, right: bool, name: str | None = None) -> Hit:
    """Of the speaker whom the index takes it for, unless `name` says whom."""
    with store.lock, index.in_bulk():
        with archive_in(store) as archive:
            hit = archive.turn(turn)
            key = archive.speaker(name)["id"] if name else _likeliest(archive, hit)
        _record(Ledger(store), [hit], key, right)
        with archive_in(store) as archive:
            return archive.turn(turn)


def name_voice(store: Store, voice: str, name: str) -> list[Hit]:
    """`voice` is an unknown voice or a turn; `name` is a speaker, or becomes one. Returns their turns."""
    with store.lock, index.in_bulk():
        with archive_in(store) as archive:
            hits = _longest(archive, voice.lower()) if archive.is_voice(voice) else [archive.turn(voice)]
        ledger = Ledger(store)
        if ledger.is_forgotten(name):
            raise Refused(f"{name} was forgotten in this corpus, and is not taken in again")
        speaker = (known := ledger.speaker_called(name)) or speaker_from(name, {})
        _record(ledger, hits, speaker.id, True, new=None if known else speaker)
        with archive_in(store) as archive:
            return archive.search(speaker.id)


def clips_in_turn(store: Store, turn: str) -> tuple[Hit, list[Span]]:
    """Those of a confirmed turn that the corpus's rules allow. It may hear the whole programme, and takes no lock."""
    with archive_in(store) as archive:
        hit = archive.turn(turn)
    if not (hit.confirmed and hit.speaker):
        raise Refused(f"Nobody has confirmed whose turn {turn} is. Listen to it, and mark it right first.")
    computed, ledger, span = Computed(store), Ledger(store), _span(hit)
    if ledger.is_forgotten(hit.speaker, hit.recording) or computed.is_foreign(ledger, hit.recording):
        raise Refused("The turn is marked right, but its programme is in another language or was forgotten for them.")
    pieces = [p for p in computed.analysis(ledger, hit.recording, hit.speaker)[0] if p.voice and span.shared([p.span])]
    voice = max((p.voice for p in pieces), key=[p.voice for p in pieces].count, default=None)
    flaws = {piece.span: flaw(piece, ledger.config.rules) for piece in pieces if piece.voice == voice}
    fit = [own for own, reason in flaws.items() if not reason and 10 * own.shared([span]) >= 9 * own.length]
    if not fit:
        causes = ", ".join(sorted(set(filter(None, flaws.values())))) or "short"
        raise Refused(f"The turn is marked right, but the corpus's rules take none of it as a clip ({causes}).")
    return hit, fit


def join_corpus(store: Store, hit: Hit, fit: list[Span]) -> None:
    """Accept what `clips_in_turn` gave."""
    from corpus.edits import check_dates

    with store.lock:
        ledger = Ledger(store)
        speaker, entry = ledger.find_speaker(hit.speaker or "").id, ledger.programmes[hit.recording]
        about = {"speaker": speaker, "recording": hit.recording}
        coming = [Appearance.checked(**about, source=entry.source, key=entry.key, role="found")]
        coming = [] if hit.recording in ledger.sources_of(speaker) else coming
        check_dates(Ledger(store, (), coming), Computed(store), speaker, only=hit.recording)
        store.take_in(coming)
        store.decide(
            [
                Confirmation.checked(**about, spans=fit, same=True),
                *(Verdict.checked(**about, span=own, accept=True) for own in fit),
            ]
        )
    update(store)


def _record(ledger: Ledger, hits: list[Hit], key: str, same: bool, new: Speaker | None = None) -> None:
    """The caller holds the lock, and has brought the index up to date."""
    store, edits = ledger.store, [SpeakerEdit(speaker=key, changes={"name": new.name})] if new else []
    said = [Recognition(speaker=key, recording=hit.recording, span=_span(hit), same=same) for hit in hits]
    on_clips = [decision for hit in hits for decision in _on_clips(ledger, hit, key, same)]
    store.decide([*edits, *on_clips, *said])
    if on_clips:
        return update(store)
    with index.opened(store) as database:  # no clip has changed, so the corpus need not be worked out again
        if new:
            enter(database, key, new.name)
            ledger.speakers[key] = new
        ledger.recognitions += said
        name_turns(database, ledger)
        index.note(database, stamp=store.stamp())


def _on_clips(ledger: Ledger, hit: Hit, key: str, same: bool) -> list[Decision]:
    """Where the turn is among the clips of somebody who turns out not to speak in it, they lose it.

    What this person said of it earlier, to make clips of it or to reject those, no longer counts if it is contradicted.
    """
    span, loser = _span(hit), (hit.speaker if hit.speaker != key else None) if same else key

    def is_own(word: Confirmation | Verdict, speaker: str | None) -> bool:
        return (word.speaker, word.recording, word.who) == (speaker, hit.recording, current_user())

    moments = [
        c.at for c in ledger.confirmations if is_own(c, loser) and c.same and all(span.shared([s]) for s in c.spans)
    ]
    moments += [v.at for v in ledger.verdicts if same and is_own(v, key) and not v.accept and v.span == span]
    said: list[Decision] = [Retraction(moments=tuple(moments))] if moments else []
    if loser and hit.recording in ledger.sources_of(loser):
        said.append(Verdict(speaker=loser, recording=hit.recording, span=span, accept=False, reason="wrong-speaker"))
    return said


def _span(hit: Hit) -> Span:
    return Span.from_seconds(hit.start, hit.end)


def _likeliest(archive: Archive, hit: Hit) -> str:
    """Whatever the threshold; or whom it was taken for until somebody said otherwise."""
    turn = "(SELECT id FROM turns WHERE recording = :recording AND start = :start)"
    query = f"SELECT speaker FROM names WHERE turn = {turn} UNION ALL SELECT speaker FROM doubts WHERE turn = {turn}"
    if not (rows := archive.rows(query, recording=hit.recording, start=hit.turn.rpartition("-")[2])):
        raise InvalidValue(f"Nobody is named in {hit.turn}. Say whose it is: voxcorpus archive name {hit.turn} NAME")
    return str(rows[0][0])


def _longest(archive: Archive, person: str) -> list[Hit]:
    """Of the programme in which the voice talks most."""
    rows = archive.rows(
        f"SELECT t.id, t.seconds, v.label {TURNS} WHERE v.person = :person AND NOT IFNULL(n.confirmed, 0) "
        "ORDER BY v.seconds DESC, t.seconds DESC",
        person=person,
    )
    if not rows:
        raise InvalidValue(f"Every turn of {person} is confirmed already. To correct one, name it by its own id.")
    chosen, seconds = [], 0.0
    for key, length, label in rows:
        if label == rows[0]["label"] and seconds < NAMING_S:
            chosen.append(key)
            seconds += length
    return archive.hits(chosen)
