"""`evaluate`, `score`, `fuse` and `grade`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

import voxcorpus
from voxcorpus.cli import options as shared
from voxcorpus.cli.output import print_json, print_table, progress_bars, say
from voxcorpus.cli.reports import show_notes
from voxcorpus.cli.summary import short
from voxcorpus.cli.training import Sounds

if TYPE_CHECKING:
    from schemas.aging import Aging
    from schemas.evaluation import Detection, Evaluation
    from schemas.robustness import Robustness

app = typer.Typer()

Key = Annotated[
    Path | None, Option("--key", metavar="KEY", help="A list of labelled trials, or a release's key folder.")
]


@app.command()
def evaluate(
    task: Annotated[Literal["all", "verification", "identification", "age", "wer", "aging", "robustness"], Argument()],
    release: shared.Release,
    out: Annotated[Path | None, Option(metavar="DIR", help="With all and aging: <release>-report.")] = None,
    embedder: Annotated[
        str | None, Option(metavar="NAME|PATH", help="campplus (default), builtin, ecapa, xvector, ivector, gmm-ubm.")
    ] = None,
    vectors: Annotated[Path | None, Option(metavar="FILE", help="Your own embeddings, as .npz or text.")] = None,
    crop: Annotated[float | None, Option(metavar="SECONDS", help="Hear only the middle of each clip.")] = None,
    trials: Annotated[Path | None, Option(metavar="FILE", help="A trial list, such as test-hard.")] = None,
    backend: Annotated[str | None, Option(metavar="NAME", help="Only this one, such as as-norm or plda.")] = None,
    train: Annotated[Path | None, Option(metavar="OTHER", help="Fit on another release or corpus.")] = None,
    alaw: Annotated[bool, Option("--alaw", help="Hear everything through an 8 kHz A-law channel.")] = False,
    asr: Annotated[str | None, Option(metavar="MODEL", help="Measure this Whisper, not the captions.")] = None,
    key: Annotated[Path | None, Option(metavar="DIR", help="The labels of a closed test set.")] = None,
    mixtures: Annotated[int | None, Option(metavar="N", help="Of the UBM, up to 1024. Default: 256.")] = None,
    quick: Annotated[bool, Option("--quick", help="Leave GMM-UBM and i-vectors out of the report.")] = False,
    cache: Annotated[Path | None, Option(metavar="DIR", help="For vectors. Default: your cache folder.")] = None,
    corpus: Annotated[Path | None, Option(metavar="DIR", help="Take vectors from this corpus where it can.")] = None,
    sounds: Sounds = None,
    enhancers: Annotated[Path | None, Option(metavar="DIR", help="For robustness: what `enhance` wrote.")] = None,
    cluster: shared.Cluster = None,
    models: shared.Models = None,
    json: shared.Json = False,
) -> None:
    """Run baselines on a release."""
    options = {"embedder": embedder, "vectors": vectors, "crop_s": crop, "trials": trials, "backend": backend}
    options |= {"train": train, "alaw": alaw, "asr": asr, "key": key, "mixtures": mixtures, "classic": not quick}
    options |= {"sounds": sounds, "enhancers": enhancers}
    with progress_bars() as watcher:
        found = voxcorpus.evaluate(
            task,
            release,
            out=out,
            cluster=cluster,
            cache=cache,
            corpus=corpus,
            models=models,
            watcher=watcher,
            **options,
        )
    if not json:
        return show_evaluation(found, in_detail=task != "all")
    if task == "all":
        return print_json(found)
    about, own = found.model_dump(include={"comparable", "selected_by", "report"}), getattr(found, task).model_dump()
    print_json(own | about | {"notes": [*found.notes, *own.get("notes", ())]})


@app.command()
def score(
    scores: Annotated[Path, Argument(metavar="SCORES", help="In VoxSRC's or Kaldi's form, or a table.")],
    key: Key = None,
    json: shared.Json = False,
) -> None:
    """Give the EER and minDCF of anybody's scores."""
    found = voxcorpus.score(scores, key)
    if json:
        return print_json(found)
    say(f"{found.trials} trials, {found.targets} of them targets\n{_detection(found)}")
    if found.act_dcf:
        say(f"As log-likelihood ratios: actual DCF {found.act_dcf['0.01']:.4f} at 0.01, Cllr {found.cllr:.3f}")


@app.command()
def fuse(
    scores: Annotated[list[Path], Argument(metavar="SCORES...", help="Each system's, on the same trials.")],
    out: Annotated[Path, Option(metavar="FILE", help="For the fused scores.")],
    fit: Annotated[list[Path] | None, Option(metavar="SCORES", help="Each system's on development trials.")] = None,
    key: Annotated[Path | None, Option("--key", metavar="KEY", help="The development trials' labels.")] = None,
    json: shared.Json = False,
) -> None:
    """Fuse systems' scores: their average, or with --fit the optimum."""
    found = voxcorpus.fuse(scores, out, fit=fit or (), key=key)
    weights = ", ".join(f"{weight:.3g}" for weight in found.weights)
    if json:
        return print_json(found)
    say(f"Wrote the {found.method} fusion of {found.trials} trials to {out}. Weights: {weights}")


@app.command()
def grade(
    answers: Annotated[Path, Argument(metavar="ANSWERS", help="A speaker for each clip of a closed test set.")],
    key: Annotated[Path, Option(metavar="DIR", help="The release's key.")],
    json: shared.Json = False,
) -> None:
    """Grade speaker labels against a hidden key."""
    found = voxcorpus.grade(answers, key)
    print_json(found) if json else say(f"{found.right} of {found.clips} are right: {found.accuracy:.2f}%")


def show_evaluation(found: Evaluation, *, in_detail: bool = False) -> None:
    say(f"\nBaselines on {found.name} {found.version}, with {found.embedder}", bold=True)
    if v := found.verification:
        interval = " (95% interval of the EER: {:.2f} to {:.2f})".format(*v.eer_interval) if v.eer_interval else ""
        say(f"  Verification, {v.backend}{', closed-set' * v.closed_set}: {_detection(v)}{interval}")
        rows = [
            (
                s.backend,
                s.eer,
                f"{s.min_dcf['0.01']:.3f}",
                "uses test pairs" if s.uses_test_pairs else "closed-set" * s.closed_set,
            )
            for s in v.systems
        ]
        if in_detail and len(rows) > 1:
            print_table(["back end", "EER %", "minDCF", ""], rows, indent="    ")
    if i := found.identification:
        say(f"  Identified among {i.speakers}: {i.accuracy:.1f}% of clips, {i.per_session.accuracy:.1f}% of sessions")
    if a := found.age:
        say(f"  Age: MAE {a.mae:.2f} years, against {a.median_mae:.2f} for the median ({a.protocol})")
        if in_detail and len(a.systems) > 3:
            print_table(["system", "MAE"], a.systems.items(), indent="    ")
    if w := found.wer:
        say(f"  WER of {w.system}: {w.wer:.1f}% of {w.words} words")
    if found.aging:
        _show_aging(found.aging)
    if found.robustness:
        _show_robustness(found.robustness)
    for task, why in found.skipped.items():
        say(f"  Skipped {task}: {why}")
    show_notes([*found.notes, *(note for each in (v, i, a) if each and in_detail for note in each.notes)])
    if found.report:
        say(f"  The report is {short(found.report)}", fg="green")


def _show_aging(found: Aging) -> None:
    say(f"  Aging: {found.speakers} speakers in {len(found.sessions)} sessions, {found.trials:,} trials a system")
    for system in found.systems:
        say(f"  {system.name}: {system.verdict}")
        rows = [
            (
                g.label,
                g.eer,
                "{:.2f} to {:.2f}".format(*g.eer_interval) if g.eer_interval else "",
                f"{g.target_score:.3f}",
            )
            for g in filter(None, (system.same_session, system.cross_session, *system.gaps))
        ]
        print_table(["gap", "EER %", "95% interval", "target score"], rows, indent="    ")
        if updating := system.updating:
            say(f"    EER {updating.fixed.eer:.2f}% with the first model, and {updating.updated.eer:.2f}% if updated")
    show_notes(found.notes)


def _show_robustness(found: Robustness) -> None:
    say(f"  EER % / minDCF at 0.01, on {found.trials} trials with {found.targets} targets; --json has the intervals")
    rows = [
        (*names, *(f"{cell.eer:5.2f} / {cell.min_dcf['0.01']:.3f}" for cell in cells))
        for names, cells in found.lines().items()
    ]
    print_table(["condition", "detector", "enhancement", *found.headings()], rows, indent="    ")
    show_notes(found.notes)


def _detection(found: Detection) -> str:
    return f"EER {found.eer:.3f}%, minDCF {found.min_dcf['0.01']:.4f} at 0.01 and {found.min_dcf['0.05']:.4f} at 0.05"
