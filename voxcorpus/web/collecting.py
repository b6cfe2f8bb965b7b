"""Starting a collection from the page, and watching it. Sources are links and uploads, never paths of this machine."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from pathlib import Path
from tempfile import mkdtemp
from threading import Event, Lock, Thread
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import StringConstraints

import voxcorpus
from corpus.atomic import replacing
from corpus.sources import given, is_link, links_apart, speaker_from
from corpus.store import Store
from corpus.watcher import Watcher
from schemas.errors import InvalidValue, Refused, VoxcorpusError
from schemas.record import Record
from schemas.request import Report

Batch = Annotated[str, StringConstraints(pattern=r"^[a-z0-9]{8,32}$")]

router = APIRouter(prefix="/api/collection")


class Order(Record):
    name: str
    links: str = ""
    batch: Batch | None = None  # of uploads
    search: str = ""
    gender: str = ""
    born: str = ""
    recorded: str = ""


class Progress(Record):
    name: str | None = None
    running: bool = False
    jobs: dict[str, float]  # with the share of each that is done
    notes: tuple[str, ...]
    report: Report | None = None
    error: str | None = None


class Collection(Watcher):
    """One at a time, in a thread of the server."""

    def __init__(self, store: Store) -> None:
        self._store, self._stop, self._starting = store, Event(), Lock()
        self._thread: Thread | None = None
        self._uploads = Path(mkdtemp(prefix="voxcorpus-uploads-"))
        self._jobs: dict[str, float] = {}
        self._progress = Progress(jobs={}, notes=())

    def progress(self) -> Progress:
        return self._progress.but(jobs=self._jobs.copy())

    def place_for(self, batch: str, name: str) -> Path:
        if name != Path(name).name or name.startswith(".") or set(name) & set("\\:\0"):
            raise InvalidValue(f"{name!r} cannot be a file's name here; rename the file")
        return self._uploads / batch / name

    def start(self, order: Order) -> None:
        sources = links_apart(order.links)
        if odd := [text for text in sources if not is_link(text)]:
            raise InvalidValue(f"links: {odd[0]!r} is not a link. Choose files under “Files”.")
        sources += [str(self._uploads / order.batch)] if order.batch else []
        if not sources and not order.search.strip():
            raise InvalidValue("Give at least one link, file or search.")
        speaker_from(order.name, order.model_dump(include={"gender", "born"}))
        with self._starting:
            if self._progress.running:
                raise Refused(f"{self._progress.name} is still being collected. Wait for that, or stop it.")
            self._stop.clear()
            self._progress = Progress(name=order.name, running=True, jobs={}, notes=())
            self._thread = Thread(target=copy_context().run, args=(self._collect, order, sources), daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stop.set()

    def close(self) -> None:
        self.stop()
        if self._thread:
            self._thread.join(10)
        shutil.rmtree(self._uploads, ignore_errors=True)

    @contextmanager
    def job(self, description: str) -> Iterator[Callable[[float], None]]:
        def advance(share: float) -> None:
            if self._stop.is_set():
                raise KeyboardInterrupt
            self._jobs[description] = self._jobs.get(description, 0) + share

        advance(0)
        try:
            yield advance
        finally:
            self._jobs.pop(description, None)

    def note(self, text: str) -> None:
        self._progress = self._progress.but(notes=(*self._progress.notes, text))

    def _collect(self, order: Order, sources: list[str]) -> None:
        report, error = None, "It failed; the terminal has the details."
        said = given({key: text.strip() for key, text in order if key in ("search", "gender", "born", "recorded")})
        try:
            report = voxcorpus.collect(order.name, sources, corpus=self._store.root, watcher=self, **said)
        except (VoxcorpusError, OSError) as cause:
            error = str(cause)
        except KeyboardInterrupt:
            error = "Stopped. Nothing is lost: the same sources go on from here."
        finally:
            if order.batch:
                shutil.rmtree(self._uploads / order.batch, ignore_errors=True)
            self._progress = self._progress.but(running=False, report=report, error=None if report else error)


async def _collection(request: Request) -> Collection:
    collection: Collection = request.app.state.collection
    return collection


Running = Annotated[Collection, Depends(_collection)]


@router.get("")
def progress(collection: Running) -> Progress:
    return collection.progress()


@router.post("")
def start(collection: Running, order: Order) -> None:
    collection.start(order)


@router.post("/stop")
def stop(collection: Running) -> None:
    collection.stop()


@router.put("/uploads/{batch}")
async def upload(collection: Running, request: Request, batch: Batch, name: str) -> None:
    with replacing(collection.place_for(batch, name)) as draft, draft.open("wb") as file:
        async for block in request.stream():
            file.write(block)
