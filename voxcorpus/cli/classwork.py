"""`claim`, `submit` and `merge`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import voxcorpus
from voxcorpus.cli import options as shared
from voxcorpus.cli.output import complain, print_json, print_table, progress_bars, say
from voxcorpus.cli.reports import show_ages, show_findings
from voxcorpus.cli.summary import short

app = typer.Typer()

Claims = Annotated[Path | None, Option(metavar="FILE", help="The class's file. The corpus remembers it.")]
Student = Annotated[str | None, Option(metavar="NAME", help="Who you are. Default: VOXCORPUS_USER, or your login.")]


@app.command()
def claim(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Whom to reserve. Leave it out to look.")] = None,
    gender: shared.Gender = None,
    born: shared.Born = None,
    student: Student = None,
    claims: Claims = None,
    different: Annotated[bool, Option("--different", help="A like name on the list is another person's.")] = False,
    drop: Annotated[bool, Option("--drop", help="Give up your claim to this person.")] = False,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Reserve a person in a class, and see the balance so far."""
    with progress_bars() as watcher:
        report = voxcorpus.claim(
            name,
            gender=gender,
            born=born,
            student=student,
            different=different,
            drop=drop,
            claims=claims,
            corpus=corpus,
            watcher=watcher,
        )
    if json:
        return print_json(report)
    if name:
        say(f"{name} is {'free again' if drop else 'yours'}.\n", fg="green")
    else:
        print_table(
            ["name", "student", "gender", "born"], [(c.name, c.student, c.gender, c.born) for c in report.claims]
        )
        say()
    show_ages(report.ages)
    total = report.ages[-1]
    if abs(total.f - total.m) > max(1, total.total / 10):
        say(f"\nThe class needs more {'women' if total.f < total.m else 'men'}.")


@app.command()
def submit(
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="Default: everybody in the corpus.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE|DIR", help="A folder, or a zip file. Default: here.")] = None,
    student: Student = None,
    claims: Claims = None,
    anyway: Annotated[bool, Option("--anyway", help="Even if short of the quota or of sessions.")] = False,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Check your work against the class's rules, and pack it into one file."""
    with progress_bars() as watcher:
        report = voxcorpus.submit(
            names or (), out=out, student=student, anyway=anyway, claims=claims, corpus=corpus, watcher=watcher
        )
    if json:
        print_json(report)
    else:
        show_findings(report.findings)
        if report.file:
            say(f"Hand in {short(report.file)} ({report.file.stat().st_size / 10**6:.1f} MB).", fg="green")
    if not report.file:
        from corpus.classwork.packing import SHORTFALLS

        only_short = all(finding.kind in SHORTFALLS for finding in report.findings)
        complain(f"Nothing was packed. {'If you have no more, add --anyway.' if only_short else 'Fix those first.'}")
        raise typer.Exit(1)


@app.command()
def merge(
    submissions: Annotated[list[Path], Argument(metavar="FILE...", help="Submissions, or folders of them.")],
    embedder: shared.Embedder = None,
    models: shared.Models = None,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Take in students' submissions."""
    with progress_bars() as watcher:
        report = voxcorpus.merge(submissions, embedder=embedder, models=models, corpus=corpus, watcher=watcher)
    if json:
        print_json(report)
    else:
        rows = [
            (short(s.file), s.status, s.student, ", ".join(s.speakers), s.detail)
            for s in report.submissions
            if s not in report.failures
        ]
        if rows:
            print_table(["file", "status", "student", "speakers", ""], rows)
            say()
        show_findings(report.findings)
    for failure in report.failures:
        complain(f"{failure.file} is refused: {failure.detail}")
    raise typer.Exit(1 if report.failures or any(f.kind in ("collision", "conflict") for f in report.findings) else 0)
