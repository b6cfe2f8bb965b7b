"""Publishing a version of a corpus, and working with one that has been published."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from corpus.watcher import Watcher
from voxcorpus.arguments import Place, store_at

if TYPE_CHECKING:
    from schemas.findings import Finding
    from schemas.release import Difference, Rebuilt, ReleaseReport


def release(
    version: str,
    out: Place,
    *,
    name: str | None = None,
    licence: str | None = None,
    url: str | None = None,
    seed: int | None = None,
    layout: str | None = None,
    links_only: bool = False,
    hide_test_labels: bool = False,
    key: Place | None = None,
    corpus: Place | None = None,
    watcher: Watcher | None = None,
) -> ReleaseReport:
    """Write a version to a new folder, whole or not at all. Raises `Refused` rather than leak or overwrite.

    The `name`, `licence` and `seed` are by default the last release's; the seed places only new sessions. With
    `hide_test_labels` the key goes to the folder `key`, by default `<out>-key`. The `layout` `sessions` is in order of
    time, and so are its splits.
    """
    from corpus.releases.history import read_history
    from corpus.releases.publisher import Publisher
    from corpus.sources import given
    from flows.server import prefect_server
    from schemas.release import Edition

    store = store_at(corpus).open()
    edition = Edition.checked(
        **read_history(store).model_dump(include={"name", "licence", "seed"}, exclude_none=True)
        | given({"name": name, "licence": licence, "url": url, "layout": layout, "seed": seed}),
        version=version,
        links_only=links_only,
        closed_test=hide_test_labels,
    )
    publisher = Publisher(store, edition, Path(out), Path(key) if key else None, watcher or Watcher())
    with prefect_server():
        from flows import curate

        return curate.release(publisher)


def verify(release: Place, *, watcher: Watcher | None = None) -> list[Finding]:
    """What is missing, changed or extra in a copy of a release. Nothing, if it is whole."""
    from corpus.releases import comparing

    return comparing.verify(Path(release), watcher or Watcher())


def diff(old: Place, new: Place) -> Difference:
    """What was added, removed, corrected and moved between two versions."""
    from corpus.releases.comparing import difference
    from corpus.releases.reader import Release

    return difference(Release(Path(old)), Release(Path(new)))


def rebuild(
    release: Place,
    *,
    out: Place | None = None,
    sources: Place | None = None,
    cookies: Place | None = None,
    cookies_from_browser: str | None = None,
    pause_s: float | None = None,
    allow_private: bool = False,
    watcher: Watcher | None = None,
) -> Rebuilt:
    """Fetch the audio of a links-only release into it, or into a copy at `out`. Run it again to retry what was lost.

    `sources` is a folder with the sources that were files and not links.
    """
    from corpus.releases.reader import Release
    from corpus.releases.rebuilder import Rebuilder
    from flows.server import prefect_server
    from schemas.request import Fetching

    fetching = Fetching.checked(
        cookies=cookies, cookies_from_browser=cookies_from_browser, pause_s=pause_s, allow_private=allow_private
    )
    places = Path(out) if out else None, Path(sources) if sources else None
    rebuilder = Rebuilder(Release(Path(release)), *places, fetching, watcher or Watcher())
    with prefect_server():
        from flows import curate

        return curate.rebuild(rebuilder)


def export(release: Place, format: str, out: Place) -> Path:
    """Write a release as `kaldi`, `lhotse`, `huggingface`, `speechbrain` or `rttm` to a new folder."""
    from corpus.releases import exports
    from corpus.releases.reader import Release

    exports.export(Release(Path(release)), format, Path(out))
    return Path(out)
