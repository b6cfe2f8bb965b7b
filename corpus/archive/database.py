"""The archive's index, an SQLite file among the computed ones. It follows from the logs and the stored vectors."""

import gc
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from corpus.store import Store
from schemas.speaker import speaker_id

VERSION = 1  # raise it when the tables change, or when the same vectors would give other names

# A row of `voices` is the turns whose vectors are pooled. Each turn by telephone has its own, since two callers sound
# alike by their channel alone. `label` tells a voice within its programme, and `person` across programmes.
_TABLES = """
CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS programmes (
    recording TEXT PRIMARY KEY, soundtrack TEXT, music TEXT, duration REAL,
    source TEXT, title TEXT, channel TEXT, date TEXT, picture TEXT);
CREATE TABLE IF NOT EXISTS voices (
    id INTEGER PRIMARY KEY, recording TEXT, label TEXT, person TEXT, seconds REAL, telephone INTEGER, vector BLOB);
CREATE TABLE IF NOT EXISTS turns (
    id INTEGER PRIMARY KEY, recording TEXT, voice INTEGER, start INTEGER, end INTEGER, seconds REAL, lines TEXT);
CREATE TABLE IF NOT EXISTS vectors (turn INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE IF NOT EXISTS names (turn INTEGER PRIMARY KEY, speaker TEXT, confidence REAL, confirmed INTEGER);
CREATE TABLE IF NOT EXISTS doubts (turn INTEGER, speaker TEXT, confidence REAL, same INTEGER);
CREATE TABLE IF NOT EXISTS speakers (id TEXT PRIMARY KEY, name TEXT, words TEXT, digest TEXT, tracked INTEGER);
CREATE TABLE IF NOT EXISTS sessions (
    speaker TEXT, session TEXT, clips INTEGER, seconds REAL, wide_seconds REAL, vector BLOB);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(text, tokenize = 'unicode61 remove_diacritics 2');
CREATE INDEX IF NOT EXISTS voices_by_recording ON voices (recording);
CREATE INDEX IF NOT EXISTS voices_by_person ON voices (person);
CREATE INDEX IF NOT EXISTS turns_by_recording ON turns (recording, start);
CREATE INDEX IF NOT EXISTS turns_by_voice ON turns (voice);
CREATE INDEX IF NOT EXISTS names_by_speaker ON names (speaker, confidence);
CREATE INDEX IF NOT EXISTS sessions_by_speaker ON sessions (speaker);
"""
_UNSPACED = re.compile(r"([\u3040-\u30ff\u3400-\u9fff])")  # Chinese and Japanese


@contextmanager
def opened(store: Store) -> Iterator[sqlite3.Connection]:
    """One transaction. Writers hold the store's lock."""
    (folder := store.computed / "archive").mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / f"index-{VERSION}.sqlite", timeout=120)) as database, database:
        database.row_factory = sqlite3.Row
        yield database


@contextmanager
def in_bulk() -> Iterator[None]:
    """Reading thousands of records makes many objects and no garbage; looking for some takes half the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def create(store: Store) -> None:
    with opened(store) as database:
        database.executescript(f"BEGIN; {_TABLES} COMMIT;")


def delete(store: Store) -> None:
    shutil.rmtree(store.computed / "archive", ignore_errors=True)


def facts(store: Store) -> dict[str, str]:
    """What the index was made from; nothing if it is missing or damaged."""
    try:
        with opened(store) as database:
            return dict(database.execute("SELECT key, value FROM facts").fetchall())
    except sqlite3.DatabaseError:
        return {}


def note(database: sqlite3.Connection, **values: object) -> None:
    database.executemany("REPLACE INTO facts VALUES (?, ?)", [(key, str(value)) for key, value in values.items()])


def name_words(name: str) -> str:
    """As `speakers.words` has them, each after a space."""
    return " " + speaker_id(name).replace("-", " ")


def searchable(text: str) -> str:
    """Scripts that put no space between words are searched a character at a time."""
    return _UNSPACED.sub(r" \1 ", text)
