"""Questions to the archive's index. Nothing slow is imported here, unless the index turns out to be behind."""

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rapidfuzz import process

from corpus.archive import database as index
from corpus.store import Store
from corpus.watcher import Watcher
from schemas.archive import Broadcast, Hit, Line, Presence, Summary, Timeline
from schemas.config import Tracking
from schemas.errors import InvalidValue, NotFound
from schemas.span import RATE
from schemas.speaker import speaker_id

TURNS = """
FROM turns t JOIN voices v ON v.id = t.voice JOIN programmes p ON p.recording = t.recording
LEFT JOIN names n ON n.turn = t.id AND n.confidence >= :threshold LEFT JOIN speakers s ON s.id = n.speaker
"""
_HIT = f"""
SELECT t.id, t.recording, p.source, p.title, p.channel, p.date, t.start, t.end, n.speaker, s.name, v.person,
n.confidence, n.confirmed, v.telephone, t.lines {TURNS}
"""
_PRESENCE = "COUNT(*), COUNT(DISTINCT t.recording), COUNT(DISTINCT p.channel), SUM(t.end - t.start) AS talk"
_ABOUT = re.compile(r"\s+(?:(?:talking|talks|speaking|speaks)\s+)?about\s+", re.IGNORECASE)
_WITH = re.compile(r"\s+(?:(?:talking|talks|speaking|speaks)\s+)?with\s+", re.IGNORECASE)
_LONGEST_QUERY = 500  # characters


@contextmanager
def archive_in(store: Store, threshold: float | None = None, watcher: Watcher | None = None) -> Iterator["Archive"]:
    """Up to date. With a `watcher` to show it, that includes hearing any programme that is still to be heard."""
    settings = store.config().archive or Tracking()
    threshold = settings.threshold if threshold is None else Tracking.checked(threshold=threshold).threshold
    facts = index.facts(store)
    if facts.get("stamp") != store.stamp() or (watcher and facts["waiting"] != "0"):
        from corpus.archive.indexing import update

        update(store, watcher, analyse=bool(watcher))
    with index.opened(store) as database:
        database.execute("BEGIN")  # so that all its answers are of one moment
        yield Archive(store, database, threshold, watcher or Watcher())


class Archive:
    def __init__(self, store: Store, database: sqlite3.Connection, threshold: float, watcher: Watcher) -> None:
        self.store, self.database, self.threshold, self._watcher = store, database, threshold, watcher

    def rows(self, query: str, **values: object) -> list[Any]:
        return self.database.execute(query, {"threshold": self.threshold} | values).fetchall()

    def search(
        self,
        query: str,
        *,
        beside: Sequence[str] = (),
        about: str | None = None,
        channel: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Hit]:
        """`query` is `A`, `A with B`, `A talking about WORDS` or both, where each is a name or an unknown voice."""
        if len(query) + len(about or "") > _LONGEST_QUERY:
            raise InvalidValue(f"A search may have up to {_LONGEST_QUERY} characters.")
        names = [query.strip()]
        if not self._exactly(query):  # a name may have "with" in it
            people, *topics = _ABOUT.split(f" {query}", maxsplit=1)
            names, about = [name.strip() for name in _WITH.split(people)], " ".join([*topics, about or ""]).strip()
        if not (names[0] or about):
            raise InvalidValue("Give a name, some words, or a sample of a voice.")
        conditions, values = ["1"], dict[str, object](limit=-1 if limit is None else limit, offset=offset)
        for number, name in enumerate([*names, *beside]):
            if name or number:
                test, values[f"who{number}"] = self._test_for(name, f":who{number}")
                conditions.append(f"t.recording IN (SELECT t.recording {TURNS} WHERE {test})" if number else test)
        if about:
            conditions.append("t.id IN (SELECT rowid FROM words WHERE words MATCH :about)")
            values["about"] = _full_text(about)
        if channel:
            conditions.append("p.channel = :channel COLLATE NOCASE")
        order = "ORDER BY p.date DESC, p.source, t.recording, t.start LIMIT :limit OFFSET :offset"
        rows = self.rows(f"{_HIT} WHERE {' AND '.join(conditions)} {order}", channel=channel, **values)
        with index.in_bulk():
            return [_hit(row, about) for row in rows]

    def hits(self, ids: Sequence[int]) -> list[Hit]:
        """In the same order."""
        query = f"{_HIT} WHERE t.id IN (SELECT value FROM json_each(:ids))"
        found = {row["id"]: _hit(row) for row in self.rows(query, ids=json.dumps(list(ids)))}
        return [found[key] for key in ids]

    def turn(self, turn: str) -> Hit:
        recording, _, start = turn.rpartition("-")
        query = f"{_HIT} WHERE t.recording = :recording AND t.start = :start"
        if not (rows := self.rows(query, recording=recording, start=start)):
            raise NotFound(f"{turn!r} is no turn of the archive. `voxcorpus search` shows their ids.")
        return _hit(rows[0])

    def timeline(self, recording: str) -> Timeline:
        row = self._programme(recording)
        turns = self.rows(f"{_HIT} WHERE t.recording = :recording ORDER BY t.start", recording=recording)
        music = tuple((start / RATE, end / RATE) for start, end in json.loads(row["music"]))
        return Timeline(**{key: row[key] for key in Broadcast.model_fields}, turns=tuple(map(_hit, turns)), music=music)

    def picture(self, recording: str) -> Path | None:
        """The programme's own file, if it is still where it was."""
        path = (name := self._programme(recording)["picture"]) and self.store.root / name
        return path if path and path.is_file() else None

    def programmes(self) -> list[Broadcast]:
        rows = self.rows(f"SELECT {', '.join(Broadcast.model_fields)} FROM programmes ORDER BY date, source")
        return [Broadcast(**row) for row in rows]

    def complete(self, text: str, limit: int = 10) -> list[Presence]:
        """The speakers with a word of their name that starts with each of these, the most heard first."""
        test, values = _starting(text)
        heard = "(SELECT COUNT(*) FROM names WHERE speaker = s.id AND confidence >= :threshold)"
        query = f"SELECT id, name, tracked FROM speakers s WHERE {test} ORDER BY {heard} DESC, name LIMIT :limit"
        presence = f"""SELECT {_PRESENCE} FROM names n JOIN turns t ON t.id = n.turn
            JOIN programmes p ON p.recording = t.recording WHERE n.speaker = :key AND n.confidence >= :threshold"""
        return [
            _presence(key, name, *self.rows(presence, key=key)[0]).but(tracked=bool(tracked))
            for key, name, tracked in self.rows(query, limit=limit, **values)
        ]

    def unknown(self, limit: int | None = None) -> list[Presence]:
        """The voices that are mostly not named, those in most programmes first."""
        order = "ORDER BY COUNT(DISTINCT t.recording) DESC, talk DESC LIMIT :limit"
        unnamed = "HAVING 2 * SUM(t.seconds * (n.speaker IS NULL)) > SUM(t.seconds)"
        query = f"SELECT v.person, NULL, {_PRESENCE} {TURNS} GROUP BY v.person {unnamed} {order}"
        return [_presence(*row) for row in self.rows(query, limit=-1 if limit is None else limit)]

    def summary(self) -> Summary:
        count, seconds = self.rows("SELECT COUNT(*), TOTAL(duration) FROM programmes")[0]
        totals = "TOTAL(t.end - t.start), TOTAL((t.end - t.start) * (n.speaker NOT NULL)), COUNT(DISTINCT n.speaker)"
        speech, named, found = self.rows(f"SELECT {totals} {TURNS}")[0]
        everybody, tracked = self.rows("SELECT COUNT(*), TOTAL(tracked) FROM speakers")[0]
        return Summary(
            programmes=count,
            waiting=int(self.rows("SELECT value FROM facts WHERE key = 'waiting'")[0][0]),
            hours=round(seconds / 3600, 3),
            speech_s=round(speech / RATE, 1),
            named_s=round(named / RATE, 1),
            speakers=int(tracked),
            found=found,
            too_short=everybody - int(tracked),
            threshold=self.threshold,
        )

    def speaker(self, name: str) -> sqlite3.Row:
        """By their id, their name, or enough of it to leave no doubt."""
        test, values = _starting(name)
        found = self._exactly(name) or self.rows(f"SELECT * FROM speakers WHERE {test} ORDER BY name LIMIT 6", **values)
        if len(found) == 1 and speaker_id(name):
            row: sqlite3.Row = found[0]
            return row
        if found and speaker_id(name):
            raise NotFound(f"{name!r} may be {' or '.join(row['name'] for row in found)}. Give more of the name.")
        close = process.extractOne(name, [row[0] for row in self.rows("SELECT name FROM speakers")], score_cutoff=70)
        hint = f"Did you mean {close[0]}?" if close else "`voxcorpus list speakers` shows who is."
        raise NotFound(f"Nobody called {name!r} is in the corpus. {hint}")

    def is_voice(self, text: str) -> bool:
        return bool(self.rows("SELECT 1 FROM voices WHERE person = :person LIMIT 1", person=text.lower()))

    def _test_for(self, name: str, parameter: str) -> tuple[str, str]:
        if self.is_voice(name):
            return f"v.person = {parameter}", name.lower()
        if not (speaker := self.speaker(name))["tracked"]:
            self._watcher.note(f"{speaker['name']} has too little speech to be looked for; see track --min-speech.")
        return f"n.speaker = {parameter}", speaker["id"]

    def _exactly(self, name: str) -> list[Any]:
        by_id = self.rows("SELECT * FROM speakers WHERE id = :name", name=name)
        return by_id or self.rows("SELECT * FROM speakers WHERE words = :words", words=index.name_words(name))

    def _programme(self, recording: str) -> Any:
        if not (rows := self.rows("SELECT * FROM programmes WHERE recording = :key", key=recording)):
            raise NotFound(f"{recording!r} is no programme of the archive. `voxcorpus archive list` shows their ids.")
        return rows[0]


def _starting(text: str) -> tuple[str, dict[str, Any]]:
    values = {f"word{number}": f" {word}" for number, word in enumerate(speaker_id(text).split("-"))}
    return " AND ".join(f"instr(words, :{key})" for key in values), values


def _full_text(words: str) -> str:
    """Every word, or phrase in quotes, as plain text: none is an operator. A star at the end of one matches any end."""
    terms = [term for term in re.findall(r'["“][^"“”]*["”]|\S+', words) if re.search(r"[^\W_]", term)]
    if not terms:
        raise InvalidValue(f"about: {words!r} has no word to look for")
    plain = (index.searchable(re.sub(r'["\0]', " ", term)) for term in terms)
    return " ".join(f'"{text}"' + "*" * term.endswith("*") for text, term in zip(plain, terms, strict=True))


def _presence(key: str, name: str | None, turns: int, programmes: int, channels: int, talk: int | None) -> Presence:
    seconds = round((talk or 0) / RATE, 1)
    return Presence(id=key, name=name, turns=turns, programmes=programmes, channels=channels, speech_s=seconds)


def _hit(row: sqlite3.Row, about: str | None = None) -> Hit:
    lines, start = [Line(*line) for line in json.loads(row["lines"])], row["start"] / RATE
    wanted = speaker_id(about).split("-") if about else []
    best = max(lines, key=lambda line: sum(f"-{w}" in f"-{speaker_id(line.text)}" for w in wanted)) if wanted else None
    return Hit(
        **{key: row[key] for key in ("recording", "source", "title", "channel", "date", "speaker", "name")},
        turn=f"{row['recording']}-{row['start']}",
        start=start,
        end=row["end"] / RATE,
        voice=row["person"],
        confidence=row["confidence"],
        confirmed=bool(row["confirmed"]),
        telephone=bool(row["telephone"]),
        at=max(best.start, start) if best else start,
        text=" ".join(line.text for line in lines),
        lines=tuple(lines),
    )
