"""Findings, notes and the table of ages, as several commands show them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn

import typer

from voxcorpus.cli.output import counted, print_json, print_table, say

if TYPE_CHECKING:
    from schemas.findings import Finding
    from schemas.statistics import AgeRow

MOST_OF_A_KIND = 25


def show_findings(findings: Sequence[Finding]) -> None:
    shown: Counter[str] = Counter()
    for finding in findings:
        shown[finding.kind] += 1
        if shown[finding.kind] <= MOST_OF_A_KIND:
            say(f"{finding.kind}: ", fg="red" if finding.blocks_release else "yellow", bold=True, nl=False)
            say(": ".join(filter(None, (finding.file, finding.field, finding.detail))))
            say(f"  Fix: {finding.fix}")
    for kind, count in shown.items():
        if count > MOST_OF_A_KIND:
            say(f"And {count - MOST_OF_A_KIND} more of the kind {kind}; --json lists them all.")


def show_notes(notes: Sequence[str]) -> None:
    for note in notes:
        say(f"  {note}", fg="yellow")


def end_with(findings: Sequence[Finding], json: bool, *, otherwise: str) -> NoReturn:
    if json:
        print_json(findings)
    elif findings:
        show_findings(findings)
        kinds = ", ".join(f"{count} {kind}" for kind, count in Counter(f.kind for f in findings).items())
        say(f"\n{counted(len(findings), 'finding')}: {kinds}", bold=True)
    else:
        say(otherwise, fg="green")
    raise typer.Exit(1 if findings else 0)


def show_ages(rows: Sequence[AgeRow]) -> None:
    columns = [name for name in ("f", "m", "x", "unknown", "total") if name in "fm" or getattr(rows[-1], name)]
    print_table(["age", *columns], [(row.ages, *(getattr(row, name) for name in columns)) for row in rows])
