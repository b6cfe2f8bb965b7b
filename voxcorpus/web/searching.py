"""The search page. It answers from the archive's index, and asks for media by id, never by path."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from corpus.archive import pictures, recognising
from corpus.archive.samples import search_by_sample
from corpus.archive.searching import archive_in
from corpus.store import Store
from schemas.archive import Hit, Presence, Summary, Timeline
from schemas.errors import InvalidValue
from schemas.intake import Programme
from voxcorpus.web.state import OpenDesk

MOST_HITS = 200  # in one answer
LARGEST_SAMPLE_MB = 50

router = APIRouter(prefix="/api/archive")

Text = Annotated[str, Body(max_length=200)]
Count = Annotated[int, Query(ge=0, le=10**9)]


@router.get("")
def summary(desk: OpenDesk) -> Summary | None:
    """None without programmes, so that a stray click does not make a large corpus learn all its voices."""
    if not desk.store.exists() or not any(isinstance(entry, Programme) for entry in desk.store.intake()):
        return None
    with archive_in(desk.store) as archive:
        return archive.summary()


@router.get("/names")
def names(desk: OpenDesk, text: Annotated[str, Query(max_length=200)] = "") -> list[Presence]:
    with archive_in(desk.store.require()) as archive:
        return archive.complete(text)


@router.get("/unknown")
def unknown(desk: OpenDesk) -> list[Presence]:
    with archive_in(desk.store.require()) as archive:
        return archive.unknown(10)


@router.get("/search")
def search(desk: OpenDesk, q: str, threshold: float | None = None, limit: Count = 20, offset: Count = 0) -> list[Hit]:
    with archive_in(desk.store.require(), threshold) as archive:
        return archive.search(q, limit=min(limit, MOST_HITS), offset=offset)


@router.post("/sample")
async def sample(desk: OpenDesk, request: Request, threshold: float | None = None) -> list[Hit]:
    def find(path: Path) -> list[Hit]:
        with archive_in(desk.store.require(), threshold) as archive:
            return search_by_sample(archive, path, MOST_HITS)

    with TemporaryDirectory() as scratch:
        with (path := Path(scratch, "sample")).open("wb") as file:
            async for block in request.stream():
                if file.tell() + file.write(block) > LARGEST_SAMPLE_MB * 10**6:
                    raise InvalidValue(f"A sample may have up to {LARGEST_SAMPLE_MB} MB. Ten seconds are enough.")
        return await run_in_threadpool(find, path)


@router.get("/programmes/{recording}")
def timeline(desk: OpenDesk, recording: str, threshold: float | None = None) -> Timeline:
    with archive_in(desk.store.require(), threshold) as archive:
        return archive.timeline(recording)


@router.get("/programmes/{recording}/video")
def video(desk: OpenDesk, recording: str) -> FileResponse:
    with archive_in(desk.store.require()) as archive:
        return FileResponse(pictures.video_for_browsers(archive, recording))


@router.get("/turns/{turn}/thumbnail")
def thumbnail(desk: OpenDesk, turn: str) -> Response:
    with archive_in(desk.store.require()) as archive:
        return Response(pictures.thumbnail(archive, turn), media_type="image/jpeg")


@router.post("/mark")
def mark(desk: OpenDesk, turn: Text, speaker: Text, right: Annotated[bool, Body()]) -> list[datetime]:
    return _receipt(desk.store, lambda store: recognising.mark_turn(store, turn, right=right, name=speaker))


@router.post("/name")
def name(desk: OpenDesk, turn: Text, name: Text) -> list[datetime]:
    return _receipt(desk.store, lambda store: recognising.name_voice(store, turn, name))


@router.post("/join")
def join(desk: OpenDesk, turn: Annotated[str, Body(embed=True)]) -> list[datetime]:
    hit, clips = recognising.clips_in_turn(desk.store.require(), turn)
    return _receipt(desk.store, lambda store: recognising.join_corpus(store, hit, clips))


def _receipt(store: Store, change: Callable[[Store], object]) -> list[datetime]:
    """The moments that undo it. A speaker who was made stays, since recordings may have come in for them."""
    with store.require().lock:
        before = len(store.decisions())
        change(store)
        return [decision.at for decision in store.decisions()[before:] if decision.kind != "speaker"]
