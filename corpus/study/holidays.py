"""The days on which nobody records: typed, in a table, or in a calendar."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import takewhile
from pathlib import Path

from annotations.textfile import read_text
from corpus.study.plan import DAY, day_of
from corpus.tables import SPREADSHEETS, read_table
from schemas.dates import DayOrder, day_order
from schemas.errors import InvalidValue, UnreadableFile

Holiday = tuple[date, date]

_HEADINGS = {
    "first": "from start start-date first first-day begin date day",
    "last": "to end end-date last last-day until finish through",
}
_DATE = re.compile(r"(?<!\d)(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?!\d)")
_YEARS_AHEAD = 30  # for a holiday that recurs for ever


def holidays_in(given: Sequence[str]) -> tuple[Holiday, ...]:
    """Each is a day, `FIRST..LAST`, a file of those, or `none`."""
    found: set[Holiday] = set()
    for text in given:
        if Path(text).is_file() or re.search(r"\.[a-zA-Z]{3,4}$", text):
            found.update(_file(Path(text)))
        elif text.lower() != "none":
            found.update(_holiday(_DATE.findall(part) or part.split(".."), "holiday") for part in _parts(text))
    return tuple(sorted(found))


def _parts(text: str) -> list[str]:
    return re.split("[,;]", text.strip(",; ")) if _DATE.search(text) else [text]


def _holiday(texts: Sequence[str], where: str, order: DayOrder | None = None) -> Holiday:
    days = [day_of(text, where, order or day_order(texts)) for text in texts]
    if len(days) > 2 or days[-1] < days[0]:
        raise InvalidValue(f"{where}: give one day, or the first and then the last, not {' and '.join(texts)}")
    return days[0], days[-1]


def _file(path: Path) -> list[Holiday]:
    text = "" if path.suffix.lower() in SPREADSHEETS else read_text(path)
    if "BEGIN:VCALENDAR" in text:
        try:
            return list(_calendar(text))
        except (ValueError, KeyError, TypeError, AttributeError) as error:  # the last two are from a wrong RRULE
            raise UnreadableFile(f"{path} is a damaged calendar ({error})") from None
    try:
        table = read_table(path, _HEADINGS, needed=[{"first"}, {"last"}] if text else [{"first"}])
        rows = [(number, [cells[key] for key in _HEADINGS if key in cells]) for number, cells in table]
    except UnreadableFile:
        if not text:
            raise
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if re.search(r"\d[-/.]\d", line)]
        rows = [(number, _DATE.findall(line) or [line]) for number, line in lines]
    if not rows:
        raise UnreadableFile(f"{path} has no dates. Write a day on each line, or the first and the last: YYYY-MM-DD")
    order = day_order(text for _, texts in rows for text in texts)
    return [_holiday(texts, f"{path}, row {number}", order) for number, texts in rows]


def _calendar(text: str) -> Iterator[Holiday]:
    from dateutil.rrule import rrulestr
    from icalendar import Calendar

    for event in Calendar.from_ical(text).events:
        start, end = (
            each.replace(tzinfo=None) if isinstance(each, datetime) else datetime.combine(each, time())
            for each in (event.start, event.end)
        )
        length, starts = max(end - start - timedelta(seconds=1), 0 * DAY), [start]  # an event ends before its end
        if rule := event.get("rrule"):
            recurring = rrulestr(rule.to_ical().decode(), dtstart=start, ignoretz=True)
            starts = list(takewhile(lambda each: each.year < date.today().year + _YEARS_AHEAD, recurring))
        yield from ((each.date(), (each + length).date()) for each in starts)
