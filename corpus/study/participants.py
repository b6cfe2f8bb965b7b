"""Who takes part: each under an id that says nothing of them, and with consent."""

import secrets
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from corpus import roster
from corpus.ledger import Ledger
from corpus.sources import given
from corpus.store import Store
from corpus.study.plan import day_of, read_study
from corpus.tables import read_table
from schemas.dates import day_order, latest
from schemas.decisions import SpeakerEdit
from schemas.errors import InvalidValue, Refused
from schemas.speaker import Speaker
from schemas.study import ADULT_AGE

Entry = tuple[str, dict[str, Any]]  # where it is from, for errors, and its fields

_HEADINGS = {column: roster.HEADINGS[column] for column in ("gender", "born", "consent")} | {
    "name": f"{roster.HEADINGS['name']} participant",
    "guardian": "guardian parent",
    "contact": "contact phone telephone mobile email e-mail",
    "starts": "start starts start-date first-session",
}
_NO = {"no", "n", "false", "0", "nao", "não", "non", "nein", "否", "refused", "withdrawn", "pending", "not yet"}
_LETTERS = "23456789bcdfghjkmnqrstvwxz"  # with no vowels they spell no name


def entries_in(path: Path) -> list[Entry]:
    rows = read_table(path, _HEADINGS, needed=[{"name"}, {"consent"}])
    order = day_order(cells[column] for _, cells in rows for column in ("born", "starts") if column in cells)
    entries: list[Entry] = []
    for number, cells in rows:
        try:
            roster.parse_dates(cells, order)
            starts = {"starts": day_of(cells["starts"], "start", order)} if "starts" in cells else {}
        except InvalidValue as error:
            raise InvalidValue(f"{path}, row {number}: {error}") from None
        entries.append((f"{path}, row {number}: ", {**cells, **starts}))
    if not entries:
        raise InvalidValue(f"{path} has headings but no people")
    return entries


def join(store: Store, entries: Sequence[Entry]) -> list[Speaker]:
    """All of them or, if any is wrong, none. Joining again changes a participant's consent, contact or start."""
    study, edits, problems = read_study(store), list[SpeakerEdit](), []
    with store.lock:
        for where, fields in entries:
            try:
                edits.append(_edit(Ledger(store, edits), given(fields), study.start))
            except (InvalidValue, Refused) as error:
                problems.append(type(error)(f"{where}{error}"))
        if problems:
            raise type(problems[0])("\n".join(map(str, problems)))
        store.decide([edit for edit in edits if edit.changes])
        speakers = Ledger(store).speakers
    return [speakers[key] for key in dict.fromkeys(edit.speaker for edit in edits)]


def check_consent(speaker: Speaker, day: date, age: int | None = None) -> None:
    """Raise `Refused` unless they may be recorded that day. Of a birth year alone, the last day counts."""
    if not speaker.consent or speaker.consent.strip().casefold() in _NO:
        raise Refused(f"consent: {speaker.name} has given none. Once they have, say how and when with --consent.")
    if speaker.born:
        birth = latest(speaker.born)
        age = day.year - birth.year - ((day.month, day.day) < (birth.month, birth.day))
    if age is not None and age < ADULT_AGE and not speaker.guardian:
        raise Refused(
            f"guardian: {speaker.name} may be under {ADULT_AGE} on {day}, so a guardian must consent. "
            "Name them with `study join --guardian`."
        )


def _edit(ledger: Ledger, fields: dict[str, Any], start: date) -> SpeakerEdit:
    name = " ".join(str(fields.pop("name", "")).split())
    if ledger.is_forgotten(name):
        raise Refused(f"{name} was forgotten in this corpus, and is not taken in again")
    if known := ledger.speaker_called(name):
        speaker = Speaker.checked(**dict(known) | {"joined": known.joined or date.today()} | fields)
        clash = [key for key in ("gender", "born") if getattr(known, key) not in (None, getattr(speaker, key))]
        if clash or name.casefold() not in (known.id, known.name.casefold()):
            raise InvalidValue(
                f"name: {known.name} takes part already, with another {(clash or ['spelling'])[0]}. If this is another "
                f"person, call them such as '{name} 2'; if not, correct it with `voxcorpus edit speaker`."
            )
    else:
        while (key := "p" + "".join(secrets.choice(_LETTERS) for _ in range(5))) in ledger.speakers:
            continue
        speaker = Speaker.checked(id=key, name=name, joined=date.today(), **fields)
    for rule, field in (("gender", "gender"), ("age", "born")):
        if rule in ledger.config.rules.required and not getattr(speaker, field):
            raise InvalidValue(f"{field}: this study needs it for {name}")
    if speaker.starts and speaker.starts < start:
        raise InvalidValue(f"start: {speaker.starts} is before the study does ({start})")
    check_consent(speaker, speaker.starts or start)
    before = known.model_dump(mode="json") if known else {}
    now = speaker.model_dump(mode="json", exclude_none=True, exclude={"id"})
    return SpeakerEdit(speaker=speaker.id, changes={k: value for k, value in now.items() if before.get(k) != value})
