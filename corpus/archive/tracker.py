"""The steps of indexing an archive, for a flow to put in order."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from corpus.archive.catalogue import channel_by_folder, date_in_name
from corpus.archive.indexing import update
from corpus.archive.pictures import has_picture
from corpus.archive.programmes import analyse_programme, picture_of
from corpus.archive.searching import archive_in
from corpus.audio import require_ffmpeg
from corpus.computed import Computed
from corpus.edits import occasion_edits, unsaid
from corpus.errands import load_models
from corpus.fetcher import Fetched, Fetcher, refuse_forgotten
from corpus.ledger import Ledger
from corpus.store import Store
from corpus.watcher import Watcher
from schemas.archive import Arrival, Tracked
from schemas.config import Config
from schemas.errors import SiteBlocked
from schemas.intake import Intake, Programme
from schemas.request import Fetching, Source


class Tracker:
    def __init__(
        self, store: Store, config: Config, sources: list[Source], fetching: Fetching, watcher: Watcher
    ) -> None:
        """Loads the models before it changes anything, or starts the corpus."""
        require_ffmpeg()
        self.store, self.sources, self.fetching, self.watcher = store, sources, fetching, watcher
        self.fetcher = Fetcher(store, fetching, watcher)
        load_models(Computed(store, watcher, config))
        store.create(config)
        if store.config() != config:
            store.configure(config)

    @contextmanager
    def warming_up(self) -> Iterator[None]:
        """Decode the first local file on another core while the caller starts up. The flow then finds that done."""
        with ThreadPoolExecutor(1) as pool:
            if self.sources and not self.sources[0].remote and not self.store.forgotten():
                pool.submit(self.fetcher.file, Path(self.sources[0].location))  # if it fails, it will again in the flow
            try:
                yield
            finally:
                self.fetcher.stop.set()

    def take_in(self, source: Source) -> Arrival | list[Source]:
        """Fetch a programme and enter it in the archive, where it waits to be heard; or give a playlist's videos."""
        fetched = self.fetcher.fetch(source)
        if isinstance(fetched, list):
            return fetched
        with self.store.lock:
            ledger = Ledger(self.store)
            refuse_forgotten(ledger, "", fetched.key, fetched.recording)
            changes = source.occasion.model_dump(exclude_unset=True)
            dated = fetched.recording in ledger.recordings and ledger.occasion(fetched.recording).recorded
            if not (source.remote or dated) and (date := date_in_name(Path(source.location))):
                changes.setdefault("recorded", date)
            self.store.decide(unsaid(ledger, occasion_edits([fetched.recording], [], changes, via="collect")))
            self.store.take_in(_news(ledger, fetched))
        arrival = Arrival(source=source.location, status="new", detail=fetched.remark, recording=fetched.recording)
        return arrival.but(status="known") if fetched.recording in ledger.programmes else arrival

    def analyse(self, recording: str, *, for_clips: bool = False) -> None:
        analyse_programme(self.store.root, self.store.config(), recording, self.watcher, for_clips=for_clips)

    def errand(self, recording: str) -> Callable[[], None]:
        """The same, for another machine."""
        return partial(analyse_programme, self.store.root, self.store.config(), recording)

    def index(self, arrivals: list[Arrival]) -> Tracked:
        with self.watcher.job("Naming the voices"):
            update(self.store, self.watcher, analyse=True)
        with archive_in(self.store) as archive:
            return Tracked(corpus=self.store.root, sources=tuple(arrivals), archive=archive.summary())


def setback(source: Source, error: Exception) -> Arrival:
    arrival = Arrival(source=source.location, status="failed", detail=str(error))
    return arrival.but(status="later") if isinstance(error, SiteBlocked) else arrival


def _news(ledger: Ledger, fetched: Fetched) -> list[Intake]:
    source, earlier = fetched.source, ledger.programmes.get(fetched.recording)
    news: list[Intake] = [a for a in fetched.attachments if a != ledger.attachment(a.recording, a.kind)]
    if not earlier or (not source.remote and _supersedes(Path(source.location), earlier, ledger)):
        channel = None if source.remote else channel_by_folder(Path(source.location))
        news.append(Programme(recording=fetched.recording, source=source.location, key=fetched.key, channel=channel))
    return news


def _supersedes(file: Path, earlier: Programme, ledger: Ledger) -> bool:
    """A programme that came before stays as it is, unless its file has moved or it had no picture."""
    if "://" not in earlier.source and not Path(earlier.source).exists():
        return True
    return str(file) != earlier.source and has_picture(file) and not has_picture(picture_of(ledger, earlier.recording))
