"""The whole product, on bundled synthetic interviews."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from corpus.watcher import Watcher
from schemas.errors import InvalidValue, Unavailable
from voxcorpus.arguments import Place, store_at
from voxcorpus.collecting import Options, collect
from voxcorpus.evaluating import evaluate
from voxcorpus.releasing import release

if TYPE_CHECKING:
    from schemas.demo import Demo

SAMPLE = Path(__file__).with_name("sample")
DEMO_FOLDER = "voxcorpus-demo"

_GUEST = "Odo Quillfeather (synthetic)"
_HOST = "Morning Presenter (synthetic)"
_RECORDED = ["2021-03-08", "2024-10", "2021-03-08"]
_HEARD = [(_GUEST, 0, 13, 20), (_HOST, 0, 1, 8), (_GUEST, 1, 13, 22)]  # in which interview, and between which seconds


def demo(folder: Place = DEMO_FOLDER, *, models: Place | None = None, watcher: Watcher | None = None) -> Demo:
    """Collect two invented people, release them and run the baselines, with the built-in embedder if need be."""
    from corpus.computed import Computed
    from corpus.edits import confirm_span
    from corpus.outputs import refresh
    from corpus.releases.history import read_history
    from schemas.demo import Demo

    watcher, store, files = watcher or Watcher(), store_at(folder), sorted(SAMPLE.glob("*.opus"))
    if store.exists() and any(
        Path(getattr(e, "source", SAMPLE / "x")).parent.name != SAMPLE.name for e in store.intake()
    ):
        raise InvalidValue(f"{store.root} is a real corpus; give the demo a folder of its own")
    embedder = _embedder(models, watcher)
    options = Options(corpus=folder, language="en", embedder=embedder, models=models, watcher=watcher)
    report = collect(_GUEST, files, gender="m", born="1979-04-12", recorded=_RECORDED, **options)

    versions = list(read_history(store).versions)
    if not versions or not (store.root / f"release-{versions[-1]}").exists():
        watcher.note("A release needs a person to confirm each voice. The demo knows its own, and does that for you.")
        collect(_HOST, files[0], gender="f", born="1988", **options)
        for name, interview, start_s, end_s in _HEARD:
            confirm_span(store, name, files[interview].name, start_s, end_s, who="the demo")
        refresh(Computed(store, watcher))
        versions.append(str(len(versions) + 1))
        release(
            versions[-1], store.root / f"release-{versions[-1]}", name="Synthetic demo", corpus=folder, watcher=watcher
        )
    published = store.root / f"release-{versions[-1]}"
    found = evaluate(
        "all",
        published,
        out=store.root / "report",
        embedder=embedder,
        models=models,
        corpus=folder,
        cache=store.computed / "vectors",
        watcher=watcher,
    )
    return Demo(**dict(report), release=published, evaluation=found)


def _embedder(models: Place | None, watcher: Watcher) -> str:
    from annotations.models import CAMPPLUS, locate

    try:
        locate(CAMPPLUS, Path(models) if models else None)
    except Unavailable:
        watcher.note("CAM++ could not be downloaded, so this demo uses the built-in embedder, which is less accurate.")
        return "builtin"
    return "campplus"
