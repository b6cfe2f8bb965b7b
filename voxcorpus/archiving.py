"""Finding known voices in an archive, and growing the corpus from it. An interrupted run goes on if repeated."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from corpus.watcher import Watcher
from schemas.errors import InvalidValue
from voxcorpus.arguments import Place, Several, listed, store_at

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from annotations.overlays import Reader
    from corpus.archive.searching import Archive
    from corpus.archive.tracker import Tracker
    from schemas.archive import ArchiveReport, Broadcast, Harvested, Hit, Presence, Timeline, Tracked


class Options(TypedDict, total=False):
    """What `track` and `harvest` share. The threshold, the least speech and the models are kept in the corpus."""

    channel: str | None
    date: object
    threshold: float | None
    min_speech_s: float | None
    corpus: Place | None
    embedder: Place | None
    asr: Place | None
    models: Place | None
    cookies: Place | None
    cookies_from_browser: str | None
    pause_s: float | None
    allow_private: bool
    watcher: Watcher | None


def track(
    media: Several = (), *, video: bool = True, cluster: str | None = None, **options: Unpack[Options]
) -> Tracked:
    """Index links, files, folders and tables of them. With no `media`, only bring the index up to date.

    `video` keeps each link's picture, for the search page. A source that fails is in the report's `failures`.
    """
    from flows.server import prefect_server

    if not listed(media):
        store_at(options.get("corpus")).open()
    tracker = _tracker(media, video, options)
    if not tracker.sources:
        return tracker.index([])
    with tracker.warming_up(), prefect_server():
        from flows import archive
        from flows.cluster import crew_at

        with crew_at(cluster) as crew:
            return archive.track(tracker, crew)


def harvest(
    media: Several = (),
    *,
    people: Place | None = None,
    search: bool = False,
    reader: Reader | None = None,
    **options: Unpack[Options],
) -> Harvested:
    """Collect whoever is named on screen, of the corpus's speakers and of the list in the file `people`.

    The programmes join the archive too. `search` goes on to a search of YouTube for each of those who are `seldom`
    seen. `reader` is another OCR engine than RapidOCR: see `annotations.overlays.Reader`.
    """
    from annotations.ocr import RapidReader
    from corpus.archive.catalogue import read_people
    from corpus.archive.harvester import Harvester
    from flows.server import prefect_server

    wanted, store = read_people(Path(people)) if people else [], store_at(options.get("corpus"))
    if not (wanted or (store.exists() and store.decisions())):
        raise InvalidValue("people: there is nobody to look for. Give --people FILE, with a name on each line.")
    reader = reader or RapidReader()
    harvester = Harvester(_tracker(media, True, options), wanted, reader)
    with harvester.tracker.warming_up(), prefect_server():
        from flows import archive

        return archive.harvest(harvester, search)


def search(
    query: str = "",
    *,
    beside: Several = (),
    about: str | None = None,
    sample: Place | None = None,
    channel: str | None = None,
    threshold: float | None = None,
    limit: int | None = None,
    corpus: Place | None = None,
    watcher: Watcher | None = None,
) -> list[Hit]:
    """The turns of `A`, of `A with B` or of `A talking about WORDS`, the newest first; or those like a `sample`."""
    if sample and (query or listed(beside) or about or channel):
        raise InvalidValue("A sample is searched for alone, with no name, words or channel.")
    with _archive(corpus, threshold, watcher) as archive:
        if not sample:
            return archive.search(query, beside=listed(beside), about=about, channel=channel, limit=limit)
        from corpus.archive.samples import search_by_sample

        return search_by_sample(archive, Path(sample), limit)


def programmes(*, corpus: Place | None = None, watcher: Watcher | None = None) -> list[Broadcast]:
    """The archive's programmes, the oldest first."""
    with _archive(corpus, None, watcher) as archive:
        return archive.programmes()


def timeline(programme: Place, *, corpus: Place | None = None, watcher: Watcher | None = None) -> Timeline:
    """Who speaks when in a programme, what they say, and where there is music. It goes by its id, link or file."""
    from corpus.archive.programmes import programme_called
    from corpus.ledger import Ledger

    with _archive(corpus, None, watcher) as archive:
        return archive.timeline(programme_called(Ledger(archive.store), str(programme)) or str(programme))


def unknown_voices(
    *, limit: int | None = None, corpus: Place | None = None, watcher: Watcher | None = None
) -> list[Presence]:
    """The voices with no name, those in most programmes first. `search` and `name_voice` take their ids."""
    with _archive(corpus, None, watcher) as archive:
        return archive.unknown(limit)


def name_voice(voice: str, name: str, *, corpus: Place | None = None) -> list[Hit]:
    """Say whose an unknown voice, or one turn, is. A new name makes a new speaker. Returns all their turns."""
    from corpus.archive import recognising

    return recognising.name_voice(store_at(corpus).open(), voice, name)


def mark_turn(turn: str, *, right: bool, name: str | None = None, corpus: Place | None = None) -> Hit:
    """Say that a turn is, or is not, the speaker's whom it is taken for; or `name`'s."""
    from corpus.archive import recognising

    return recognising.mark_turn(store_at(corpus).open(), turn, right=right, name=name)


def join_turn(turn: str, *, corpus: Place | None = None) -> int:
    """Make clips of a turn that has been marked right. Returns how many the corpus's rules took."""
    from corpus.archive import recognising

    hit, clips = recognising.clips_in_turn(store := store_at(corpus).open(), turn)
    recognising.join_corpus(store, hit, clips)
    return len(clips)


def archive_report(*, corpus: Place | None = None, watcher: Watcher | None = None) -> ArchiveReport:
    """The dictionary's size, speakers by channel, and the wolves, lambs and goats."""
    from corpus.archive.reports import report_on

    with _archive(corpus, None, watcher) as archive:
        return report_on(archive)


def _archive(corpus: Place | None, threshold: float | None, watcher: Watcher | None) -> AbstractContextManager[Archive]:
    from corpus.archive.searching import archive_in

    return archive_in(store_at(corpus).require(), threshold, watcher or Watcher())


def _tracker(media: Several, video: bool, options: Options) -> Tracker:
    from corpus.archive.catalogue import programmes_at
    from corpus.archive.tracker import Tracker
    from corpus.settings import configured
    from corpus.sources import given
    from schemas.config import Tracking
    from schemas.request import Fetching

    if unknown := options.keys() - Options.__annotations__:
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    sources = programmes_at(listed(media), channel=options.get("channel"), date=options.get("date"))
    store = store_at(options.get("corpus"))
    models = {"embedder": options.get("embedder"), "asr": options.get("asr"), "folder": options.get("models")}
    config = configured(store, models=models)
    if changes := given({key: value for key, value in options.items() if key in Tracking.model_fields}):
        config = config.but(archive=Tracking.checked(**(config.archive or Tracking()).model_dump() | changes))
    fetching = Fetching.checked(video=video, **{k: v for k, v in options.items() if k in Fetching.model_fields})
    return Tracker(store, config, sources, fetching, options.get("watcher") or Watcher())
