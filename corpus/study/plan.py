"""When a study's sessions are: at growing intervals, each with a window, and clear of holidays."""

import re
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from pydantic import ValidationError

from corpus.atomic import write_bytes, write_text
from corpus.ledger import Ledger
from corpus.store import Store
from schemas.config import PRESETS
from schemas.dates import DayOrder, parse_date
from schemas.errors import InvalidValue, NotFound, Refused, UnreadableFile
from schemas.record import explain
from schemas.speaker import Speaker
from schemas.study import INTERVALS, Study, Visit

FILE = "study.json"
DAY = timedelta(1)
MOST_SESSIONS = 999
LONGEST_YEARS = 100

_DAYS = {"d": 1, "w": 7, "m": 365.25 / 12, "y": 365.25}
_INTERVAL = re.compile(r"(?:(\d{1,3})[x*×])?(\d{1,5})(d(?:ays?)?|w(?:eeks?)?|m(?:onths?)?|y(?:ears?)?)?")


def read_study(store: Store) -> Study:
    try:
        return Study.model_validate_json((store.root / FILE).read_text("utf-8-sig"))
    except FileNotFoundError:
        raise NotFound(f"There is no study in {store.root}. Start one: voxcorpus study plan --start DATE") from None
    except ValidationError as error:
        raise UnreadableFile(f"{store.root / FILE}: {explain(error)}") from None


def write_study(store: Store, study: Study) -> None:
    write_text(store.root / FILE, study.model_dump_json(indent=1, exclude_none=True) + "\n", durable=True)


def is_planned(store: Store) -> bool:
    return (store.root / FILE).is_file()


def is_study(ledger: Ledger) -> bool:
    """Whether names must stay out of its releases. A change of preset does not take that promise back."""
    return ledger.config.preset == "study" or is_planned(ledger.store)


def day_of(value: object, field: str, order: DayOrder | None = None, *, future: bool = True) -> date:
    try:
        if len(text := parse_date(value, order, future=future)) < len("YYYY-MM-DD"):
            raise ValueError(f"{text} is not one day; write it as YYYY-MM-DD")
        if int(text[:4]) > date.today().year + LONGEST_YEARS:
            raise ValueError(f"{text} is over {LONGEST_YEARS} years away; check the year")
    except ValueError as error:
        raise InvalidValue(f"{field}: {error}") from None
    return date.fromisoformat(text)


def intervals_of(pattern: str) -> tuple[int, ...]:
    """The days between sessions, from such as `3x1w,4x1m,90d`."""
    days = []
    for part in re.split("[,;]", "".join(pattern.lower().split()).strip(",;")):
        if not (match := _INTERVAL.fullmatch(part)) or not int(match[2]):
            raise InvalidValue(f"intervals: {part!r} is not such as 10d, 1w, 6m, 1y or, for three weeks apart, 3x1w")
        days += [round(int(match[2]) * _DAYS[(match[3] or "d")[0]])] * int(match[1] or 1)
    if len(days) >= MOST_SESSIONS or sum(days) > LONGEST_YEARS * _DAYS["y"]:
        raise InvalidValue(f"intervals: a study has at most {MOST_SESSIONS} sessions, in {LONGEST_YEARS} years")
    return tuple(days)


def visits(study: Study, speaker: Speaker | None = None) -> list[Visit]:
    """A late joiner has the same intervals from their own first day, so that session 5 means one gap for all."""

    def free(day: date) -> bool:
        return not any(first <= day <= last for first, last in study.holidays)

    found, before = [], (speaker and speaker.starts) or study.start
    for number, interval in enumerate((0, *study.intervals_days), 1):
        day = before + interval * DAY
        near = (day + shift * DAY for size in range(interval // 4 + 1) for shift in (size, -size))
        day = next(filter(free, near), day)
        while not free(day):
            day += DAY
        reach = (day - before).days // 4 if interval else 0
        window = [each for shift in range(-reach, reach + 1) if free(each := day + shift * DAY)]
        found.append(Visit(number=number, date=day, earliest=window[0], latest=window[-1]))
        before = day
    return found


def plan_study(store: Store, changes: dict[str, object]) -> Study:
    """Start the study, or change it. The corpus must exist. A session that has been recorded keeps its day."""
    with store.lock:
        ledger, old = Ledger(store), read_study(store) if is_planned(store) else None
        study = Study.checked(**(dict(old) if old else {"intervals_days": intervals_of(INTERVALS)}) | changes)
        if not old and ledger.config.preset != "study":
            if ledger.speakers:
                raise Refused(
                    f"{store.root} holds a corpus with the rules '{ledger.config.preset}'. Give the study a folder of "
                    "its own with --corpus, or change the rules first: voxcorpus init --preset study"
                )
            store.configure(ledger.config.but(preset="study", rules=PRESETS["study"]))
        for key, number in sorted(recorded_visits(ledger)) if old else ():
            was, now = (visits(each or study, ledger.speakers.get(key))[number - 1 : number] for each in (old, study))
            if [visit.date for visit in was] != [visit.date for visit in now]:
                raise Refused(f"That would move or drop session {number}, which has been recorded. Change later ones.")
        write_study(store, study)
    return study


def recorded_visits(ledger: Ledger) -> dict[tuple[str, int], list[str]]:
    """The recordings of each speaker's sessions, by the sessions' numbers."""
    found: dict[tuple[str, int], list[str]] = {}
    for speaker in ledger.speakers:
        for recording in ledger.sources_of(speaker):
            if (imported := ledger.recordings[recording].imported) and imported.visit:
                found.setdefault((speaker, imported.visit), []).append(recording)
    return found


def write_calendar(path: Path, store: Store, plan: list[Visit], speaker: Speaker | None) -> None:
    """Calendars are kept on other people's servers, so it has a participant's id and never their name."""
    from icalendar import Calendar, Event

    calendar = Calendar(version="2.0", prodid="-//voxcorpus//study//EN")
    series = speaker.id if speaker else f"{store.root.name}-{plan[0].date}"
    for visit in plan:
        event = Event()
        fields = {
            "uid": f"{series}-{visit.number}@voxcorpus",  # so that importing a changed plan moves its events
            "dtstamp": datetime.combine(date.today(), time(), UTC),
            "dtstart": visit.date,
            "dtend": visit.date + DAY,
            "summary": f"Voice study: session {visit.number} of {len(plan)}" + (f" ({speaker.id})" if speaker else ""),
            "description": f"Record between {visit.earliest} and {visit.latest}.",
        }
        for name, value in fields.items():
            event.add(name, value)
        calendar.add_component(event)
    write_bytes(path, calendar.to_ical())
