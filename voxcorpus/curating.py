"""Importing clips, finding what is wrong with a corpus, and putting it right."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from corpus.watcher import Watcher
from schemas.errors import NotFound
from voxcorpus.arguments import Place, store_at
from voxcorpus.listing import results_in, summary_in

if TYPE_CHECKING:
    from schemas.findings import Finding
    from schemas.imports import ImportReport
    from schemas.release import ForgetReport, LabelAccuracy
    from schemas.statistics import Statistics


def import_clips(
    path: Place,
    *,
    global_sessions: bool = False,
    embedder: Place | None = None,
    models: Place | None = None,
    cluster: str | None = None,
    corpus: Place | None = None,
    watcher: Watcher | None = None,
) -> ImportReport:
    """Take in ready-cut clips: VoxCeleb, LibriSpeech, Common Voice, Kaldi, a release or a table. It can be resumed.

    A table's session names belong to their speaker, unless `global_sessions` says that they mean the same for all.
    """
    from corpus.imports.importer import Importer
    from corpus.imports.layouts import read_layout
    from corpus.settings import configured
    from flows.server import prefect_server

    store, listing = store_at(corpus), read_layout(Path(path).expanduser(), shared_sessions=global_sessions)
    config = configured(
        store, preset=None if store.exists() else "open", models={"embedder": embedder, "folder": models}
    )
    importer = Importer(store, config, listing, watcher or Watcher())
    with prefect_server():
        from flows import curate
        from flows.cluster import crew_at

        with crew_at(cluster) as crew:
            return curate.import_clips(importer, crew)


def validate(*, repair: bool = False, corpus: Place | None = None, watcher: Watcher | None = None) -> list[Finding]:
    """Every problem, each with its file, field and fix. `repair` first writes missing and damaged clips again."""
    from corpus.checks import validation

    store, watcher = store_at(corpus).require(), watcher or Watcher()
    if repair:
        validation.repair(store, watcher)
    return validation.validate(store.root, watcher)


def export_schemas(folder: Place) -> list[Path]:
    """Write a JSON Schema for each kind of record in a corpus, a submission and a release."""
    from corpus.checks import validation

    return validation.export_schemas(Path(folder))


def stats(release: Place | None = None, *, plot: Place | None = None, corpus: Place | None = None) -> Statistics:
    """The figures of a release, or else of a corpus's accepted clips. `plot` names a PNG, SVG or PDF file to draw."""
    if not (release or plot) and (stored := summary_in(corpus).statistics):
        return stored
    from corpus.releases.reader import Release
    from corpus.statistics import rows_in, statistics

    rows = Release(Path(release)).rows if release else rows_in(results_in(corpus))
    if plot:
        from corpus.plots import plot_statistics

        plot_statistics(rows, Path(plot))
    return statistics(rows)


def audit(*, corpus: Place | None = None, watcher: Watcher | None = None) -> list[Finding]:
    """Wrong speakers, one person under two ids, parts of one event and duplicates, the most urgent first."""
    from corpus.checks.audit import Audit
    from corpus.computed import Computed
    from corpus.ledger import Ledger
    from corpus.survey import Survey

    store = store_at(corpus).open()
    return Audit(Survey(Ledger(store), Computed(store, watcher)), results_in(corpus)).findings()


def draw_sample(out: Place, size: int = 100, *, corpus: Place | None = None) -> Path:
    """Copy random clips to a folder for people to check. Returns the sheet for their answers."""
    from corpus.checks.sample import write_sample
    from corpus.ledger import Ledger

    return write_sample(Ledger(store_at(corpus).open()), results_in(corpus), size, Path(out))


def record_sample(sheet: Place, *, corpus: Place | None = None) -> LabelAccuracy | None:
    """Record a sheet's answers, which rejects the wrong clips. Returns the accuracy over all the sheets so far."""
    from corpus.checks.sample import label_accuracy, take_answers
    from corpus.ledger import Ledger

    take_answers(store := store_at(corpus).open(), results_in(corpus), Path(sheet))
    return label_accuracy(Ledger(store), [speaker.id for speaker in results_in(corpus).speakers])


def forget(
    name: str | None = None,
    *,
    source: Place | None = None,
    session: str | None = None,
    ask: Callable[[ForgetReport], bool] | None = None,
    corpus: Place | None = None,
    watcher: Watcher | None = None,
) -> ForgetReport | None:
    """Remove a person, or one source or session, for good. If `ask` says no, nothing is, and it returns None."""
    from corpus.computed import Computed
    from corpus.erasure import finish_erasing
    from corpus.forgetting import Forgetting

    computed = Computed(store_at(corpus).open(), watcher)
    finished = finish_erasing(computed.store, computed.watcher)
    try:
        forgetting = Forgetting(computed, name, str(source) if source else None, session)
    except NotFound:
        if not finished:
            raise
        return finished
    if ask and not ask(forgetting.report):
        return None
    forgetting.carry_out()
    return forgetting.report
