"""Bringing the index into line with the logs. Programmes enter it from their stored vectors, with no audio read."""

import json
import sqlite3
from collections import defaultdict

import numpy as np

from annotations.samples import Floats, unit
from corpus.archive import database as index
from corpus.archive.confidence import Trials, posterior, ratios
from corpus.archive.dictionary import matrix, measure_imports, update_dictionary
from corpus.archive.naming import name_turns
from corpus.archive.programmes import analyse_programme, picture_of, read_soundtrack, soundtrack_path
from corpus.attribution import LEAST_TALK_S
from corpus.computed import Computed
from corpus.ledger import Ledger
from corpus.store import Store
from corpus.voices import voice_id
from corpus.watcher import Watcher
from schemas.archive import Soundtrack
from schemas.config import Models
from schemas.errors import UnreadableFile
from schemas.results import Results
from schemas.span import RATE

LINKED = 0.9  # the confidence from which voices of two programmes are one person's


def update(store: Store, watcher: Watcher | None = None, *, analyse: bool = False) -> None:
    """All in one transaction. A programme that is not analysed yet is left waiting, unless `analyse` says so."""
    if analyse:
        _analyse_the_rest(store, watcher or Watcher())
    with index.in_bulk():
        stamp, (computed, ledger, results) = store.stamp(), _gathered(store, watcher)
        with store.lock:
            if store.stamp() != stamp:  # somebody changed something meanwhile
                computed, ledger, results = _gathered(store, watcher)
            if index.facts(store).get("embedder") != computed.embedder_key:
                index.delete(store)
                index.create(store)
            with index.opened(store) as database:
                waiting = _update_programmes(database, computed, ledger)
                update_dictionary(database, computed, ledger, results)
                name_turns(database, ledger)
                index.note(database, stamp=store.stamp(), embedder=computed.embedder_key, waiting=waiting)


def _gathered(store: Store, watcher: Watcher | None) -> tuple[Computed, Ledger, Results]:
    """What the index follows from. This may be slow, so it is done before the lock."""
    computed = Computed(store, watcher)
    if not (results := store.stored_results()):
        from corpus.outputs import refresh

        results = refresh(computed)
    measure_imports(computed, ledger := Ledger(store), results)
    return computed, ledger, results


def _analyse_the_rest(store: Store, watcher: Watcher) -> None:
    computed, ledger = Computed(store), Ledger(store)
    for recording, programme in ledger.programmes.items():
        if not soundtrack_path(computed, ledger, recording).exists():
            try:
                analyse_programme(store.root, computed.config, recording, watcher)
            except UnreadableFile as error:
                watcher.note(f"{programme.source} is left out: {error}")


def _update_programmes(database: sqlite3.Connection, computed: Computed, ledger: Ledger) -> int:
    """Returns how many are waiting."""
    paths = {recording: soundtrack_path(computed, ledger, recording) for recording in ledger.programmes}
    held = dict(database.execute("SELECT recording, soundtrack FROM programmes").fetchall())
    for recording in [key for key, name in held.items() if key not in paths or paths[key].name != name]:
        _remove(database, recording)
        del held[recording]
    people: _People | None = None
    for recording, path in paths.items():
        if recording not in held and (heard := read_soundtrack(path)):
            people = people or _People(database, computed.config.models)
            _add(database, recording, *heard, people)
            fields = recording, path.name, json.dumps(heard[0].music), ledger.recordings[recording].samples / RATE
            database.execute("INSERT INTO programmes (recording, soundtrack, music, duration) VALUES (?,?,?,?)", fields)
            held[recording] = path.name
    for recording in held:
        entry, origin, said = ledger.programmes[recording], ledger.recordings[recording], ledger.occasion(recording)
        about = [entry.source, origin.title, said.channel or entry.channel, said.recorded or origin.uploaded]
        picture = picture_of(ledger, recording)
        if picture and picture.is_relative_to(ledger.store.root):  # so that the corpus can be moved
            picture = picture.relative_to(ledger.store.root)
        database.execute(
            "UPDATE programmes SET source = ?, title = ?, channel = ?, date = ?, picture = ? WHERE recording = ?",
            [*about, picture and str(picture), recording],
        )
    return len(paths) - len(held)


def _remove(database: sqlite3.Connection, recording: str) -> None:
    turns = "(SELECT id FROM turns WHERE recording = ?)"
    database.execute(f"DELETE FROM words WHERE rowid IN {turns}", [recording])
    database.execute(f"DELETE FROM vectors WHERE turn IN {turns}", [recording])
    for table in ("turns", "voices", "programmes"):
        database.execute(f"DELETE FROM {table} WHERE recording = ?", [recording])


def _add(database: sqlite3.Connection, recording: str, heard: Soundtrack, vectors: Floats, people: "_People") -> None:
    pools: dict[tuple[int, int | None], list[int]] = defaultdict(list)
    for number, turn in enumerate(heard.turns):
        pools[turn.voice, number if turn.telephone else None].append(number)
    seconds = np.array([turn.speech_s for turn in heard.turns], np.float32)
    centres = np.array([unit(seconds[members] @ vectors[members]) for members in pools.values()], np.float32)
    talks = np.array([seconds[members].sum() for members in pools.values()], np.float32)
    links = people.persons_of(centres, talks)
    for ((voice, caller), members), centre, talk_s, link in zip(
        pools.items(), centres, talks.tolist(), links, strict=True
    ):
        label, telephone = voice_id(recording, voice), caller is not None
        person = f"{label}t" if telephone else link or label
        if not telephone:
            people.count(person, centre, talk_s)
        row = recording, label, person, talk_s, telephone, centre.tobytes()
        pool = database.execute("INSERT INTO voices VALUES (NULL,?,?,?,?,?,?)", row).lastrowid
        for number in members:
            turn = heard.turns[number]
            fields = recording, pool, *turn.span, turn.speech_s, json.dumps(turn.lines)
            key = database.execute("INSERT INTO turns VALUES (NULL,?,?,?,?,?,?)", fields).lastrowid
            database.execute("INSERT INTO vectors VALUES (?,?)", [key, vectors[number].astype(np.float32).tobytes()])
            if turn.lines:
                text = index.searchable(" ".join(line.text for line in turn.lines))
                database.execute("INSERT INTO words (rowid, text) VALUES (?,?)", [key, text])


class _People:
    """Links each new voice to the person of earlier ones, who goes by the first of their voices."""

    def __init__(self, database: sqlite3.Connection, models: Models) -> None:
        self._models = models
        self._rows: dict[str, int] = {}
        self._names: list[str] = []
        self._sums = self._centres = np.zeros((0, 0), np.float32)
        query = "SELECT person, seconds, vector FROM voices WHERE NOT telephone ORDER BY id"
        for person, seconds, blob in database.execute(query).fetchall():
            self.count(person, matrix([blob])[0], seconds)

    def persons_of(self, centres: Floats, talks: Floats) -> list[str | None]:
        if not (count := len(self._names)) or not len(centres):
            return [None] * len(centres)
        nearest = (centres @ self._centres[:count].T).argmax(axis=1)
        found = posterior(ratios(Trials.of_whole_voices(centres, talks), self._centres[nearest], self._models), count)
        sure = (found >= LINKED) & (talks >= LEAST_TALK_S)
        return [self._names[row] if linked else None for row, linked in zip(nearest.tolist(), sure, strict=True)]

    def count(self, person: str, centre: Floats, talk_s: float) -> None:
        if talk_s < LEAST_TALK_S:
            return
        if (row := self._rows.setdefault(person, len(self._rows))) == len(self._names):
            self._names.append(person)
        if row == len(self._sums):
            room = (0, row + 64), (0, len(centre) - self._sums.shape[1])
            self._sums, self._centres = np.pad(self._sums, room), np.pad(self._centres, room)
        self._sums[row] += centre * min(talk_s, 60)
        self._centres[row] = unit(self._sums[row])
