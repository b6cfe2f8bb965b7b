"""A roster: a table of people to collect, with a row for each source."""

import os
import re
from pathlib import Path

from corpus.sources import check_name, is_link, links_apart, sources_at, speaker_from
from corpus.tables import read_table
from schemas.dates import DayOrder, day_order, parse_date
from schemas.decisions import Occasion
from schemas.errors import InvalidValue
from schemas.request import Request
from schemas.speaker import Speaker

HEADINGS = {
    "name": "name full-name speaker celebrity person nome nombre nom celebridade",
    "gender": "gender sex genero sexo sexe",
    "born": "born birth birthday birthdate birth-date date-of-birth dob birth-year nascimento data-de-nascimento "
    "nacimiento fecha-de-nacimiento naissance date-de-naissance",
    "died": "died death death-date date-of-death morte falecimento data-de-morte data-de-falecimento",
    "consent": "consent consentimento",
    "source": "source sources url urls link links video videos file files path youtube video-url video-link fonte "
    "ligacao ficheiro arquivo enlace lien",
    "search": "search query pesquisa busca",
    "reference": "reference sample referencia",
    "labels": "labels label-file",
    "recorded": "recorded date recording-date date-recorded recorded-on data gravacao data-de-gravacao "
    "data-da-gravacao fecha",
    "age": "age idade edad",
    "style": "style estilo",
    "channel": "channel canal",
    "language": "language lingua idioma",
    "licence": "licence license licenca",
    "label": "label",
}
DATES = ("born", "died", "recorded")


def read_roster(path: Path) -> list[Request]:
    """Raises `InvalidValue` with every bad row at once. Files are looked for beside the roster."""
    rows = read_table(path, HEADINGS, needed=[{"name"}, {"source", "search"}])
    order = day_order(cells[column] for _, cells in rows for column in DATES if column in cells)
    requests: dict[str, Request] = {}
    problems, name = [], None
    for number, cells in rows:
        # A name is often written once, or in a merged cell, above that person's further links.
        name = cells.get("name", None if cells.keys() & Speaker.model_fields else name)
        try:
            if name is None:
                raise InvalidValue("name: is empty")
            request = _request(name, cells, order, path.absolute().parent)
            key = request.speaker.id
            requests[key] = _joined(requests[key], request) if key in requests else request
        except InvalidValue as error:
            problems.append(f"{path}, row {number}: {error}")
    if problems or not requests:
        raise InvalidValue("\n".join(problems) or f"{path} has headings but no people")
    return list(requests.values())


def parse_dates(cells: dict[str, str], order: DayOrder | None) -> None:
    for column in cells.keys() & DATES:
        try:
            cells[column] = parse_date(cells[column], order)
        except ValueError as error:
            raise InvalidValue(f"{column}: {error}") from None


def _request(name: str, cells: dict[str, str], order: DayOrder | None, folder: Path) -> Request:
    check_name(name)
    parse_dates(cells, order)
    speaker = speaker_from(
        name, {key: text for key, text in cells.items() if key in Speaker.model_fields and key != "name"}
    )
    occasion = Occasion.checked(**{key: text for key, text in cells.items() if key in Occasion.model_fields})
    speaker.check_occasion(recorded=occasion.recorded, uploaded=None, age=occasion.age, min_age=0)
    labels = folder / _as_path(cells["labels"], folder) if "labels" in cells else None
    places = _places(cells.get("source", ""), folder)
    sources = [source for place in places for source in sources_at(place, occasion, labels, folder)]
    if labels and len(sources) != 1:
        raise InvalidValue("labels: a label file needs a row with exactly one source")
    return Request(
        speaker=speaker,
        sources=tuple(sources),
        searches=tuple(cells.get("search", "").splitlines()),
        references=tuple(folder / _as_path(line, folder) for line in cells.get("reference", "").splitlines()),
    )


def _places(cell: str, folder: Path) -> list[str]:
    """A line is one file, whose name may hold anything, or any number of links."""
    places: list[str] = []
    for line in filter(None, map(str.strip, cell.splitlines())):
        places += filter(is_link, links_apart(line)) if is_link(line) else [_as_path(line, folder)]
    return places


def _as_path(text: str, folder: Path) -> str:
    """Unless a file is called just that, backslashes are Windows', as are the quotes of its "Copy as path"."""
    if os.path.exists(folder / text):  # noqa: PTH110 (which no name can make raise)
        return text
    return re.sub(r'^"(.+)"$', r"\1", text).replace("\\", "/")


def _joined(earlier: Request, later: Request) -> Request:
    earlier.speaker.check_spelling(later.speaker.name)
    known, new = (request.speaker.model_dump(exclude_unset=True, exclude={"name"}) for request in (earlier, later))
    for field in known.keys() & new.keys():
        if known[field] != new[field]:
            raise InvalidValue(
                f"{field}: {new[field]} here, but {known[field]} in an earlier row for {later.speaker.name}"
            )
    return Request(
        speaker=Speaker.checked(name=earlier.speaker.name, **known | new),
        sources=earlier.sources + later.sources,
        searches=earlier.searches + later.searches,
        references=earlier.references + later.references,
    )
