"""`study plan`, `join`, `prompts`, `add` and `status`."""

import datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from voxcorpus import studying
from voxcorpus.cli import options as shared
from voxcorpus.cli.output import counted, print_json, print_table, progress_bars, say
from voxcorpus.cli.reports import show_findings

app = typer.Typer()
study = typer.Typer(no_args_is_help=True, help="Plan and record the same people reading the same text, for years.")
app.add_typer(study, name="study")

_MARKS = {"done": "+", "outside": "o", "incomplete": "i", "missed": "x", "due": "!", "later": "."}
_FAULTS = ("unreadable", "copy", "wrong-speaker")


@study.command()
def plan(
    start: Annotated[str | None, Option(metavar="DATE", help="The first session. Leave it out to look.")] = None,
    intervals: Annotated[str | None, Option(metavar="LIST", help="Default: 3x1w,4x1m,3x2m,3x4m,2x6m.")] = None,
    holidays: Annotated[
        list[str] | None, Option("--holidays", "--holiday", metavar="DAYS|FILE", help="A day, FIRST..LAST, or a file.")
    ] = None,
    participant: Annotated[str | None, Option(metavar="NAME", help="Show a late joiner's own dates.")] = None,
    ics: Annotated[Path | None, Option("--ics", "--calendar", metavar="FILE", help="Also write a calendar.")] = None,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Set the sessions, at growing intervals and clear of holidays."""
    visits = studying.study_plan(
        start, intervals=intervals, holidays=holidays or None, participant=participant, calendar=ics, corpus=corpus
    )
    if json:
        return print_json(visits)
    rows = [(v.number, f"{v.date:%a} {v.date}", (v.date - visits[0].date).days, v.earliest, v.latest) for v in visits]
    print_table(["session", "date", "day", "earliest", "latest"], rows)
    say(f"\nThe calendar is {ics}." if ics else "\n--ics FILE writes these as a calendar.")


@study.command()
def join(
    name: Annotated[str | None, Argument(metavar="NAME")] = None,
    gender: shared.Gender = None,
    born: shared.Born = None,
    consent: Annotated[str | None, Option(metavar="TEXT", help="How and when it was given.")] = None,
    guardian: Annotated[str | None, Option(metavar="NAME", help="Who consented for a minor.")] = None,
    contact: Annotated[str | None, Option(metavar="TEXT", help="How to call them.")] = None,
    start: Annotated[str | None, Option(metavar="DATE", help="A late joiner's first session.")] = None,
    roster: Annotated[Path | None, Option(metavar="FILE", help="Enrol everybody in a CSV or spreadsheet.")] = None,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Enrol a participant, with their consent, under an id that says nothing of them."""
    person = {"gender": gender, "born": born, "consent": consent, "guardian": guardian, "contact": contact}
    if bool(name) == bool(roster) or (roster and (start or any(person.values()))):
        raise typer.BadParameter("give a NAME, or else a --roster that has everything")
    joined = studying.study_join(name, **person, start=start, roster=roster, corpus=corpus)
    if json:
        return print_json(joined)
    first = studying.study_plan(corpus=corpus)[0].date
    print_table(["id", "name", "first session"], [(each.id, each.name, each.starts or first) for each in joined])
    if first < datetime.date.today() and not all(each.starts for each in joined):
        say(
            "The study has begun. A late joiner gets dates of their own: run this again with --start DATE.", fg="yellow"
        )


@study.command()
def prompts(
    texts: Annotated[list[Path] | None, Argument(metavar="[TEXT]...", help="Candidates. Leave out to look.")] = None,
    language: Annotated[str | None, Option(metavar="CODE", help="Such as zh, en or pt-BR.")] = None,
    sentences: Annotated[int, Option(metavar="N", min=1, help="How many to choose.")] = 100,
    shortest: Annotated[int | None, Option(metavar="N", min=1, help="Characters. Default: 8 in zh, else 20.")] = None,
    longest: Annotated[int | None, Option(metavar="N", min=1, help="Default: 30 in zh, else 100.")] = None,
    words: Annotated[Path | None, Option(metavar="FILE", help="Default: the text's commonest words.")] = None,
    word_count: Annotated[int, Option(metavar="N", min=0, help="Fixed words, and new ones each session.")] = 5,
    readings: Annotated[int, Option(metavar="N", min=1, help="Of each word.")] = 5,
    as_is: Annotated[bool, Option("--as-is", help="Choose nothing: take every line.")] = False,
    script: Annotated[Path | None, Option(metavar="FILE", help="Also write each session's prompts, as CSV.")] = None,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Choose the sentences that cover the most sounds. They freeze once recording starts."""
    found = studying.study_prompts(
        texts or (),
        language=language,
        sentences=sentences,
        shortest=shortest,
        longest=longest,
        words=words,
        word_count=word_count,
        readings=readings,
        as_is=as_is,
        script=script,
        corpus=corpus,
    )
    if json:
        return print_json(found)
    print_table(["prompt", "text"], [(p.id, p.text) for p in found.script(1) if p.id[0] == "s" or p.id[-2:] == "-1"])
    say(
        f"\n{counted(len(found.sentences), 'sentence')}; {counted(len(found.script(1)), 'prompt')} a session\n",
        bold=True,
    )
    if found.coverage:
        rows = [(c.units, c.covered, c.total, c.percent, c.random_percent, c.in_candidates) for c in found.coverage]
        print_table(["", "covered", "total", "%", "% at random", "in the candidates"], rows)
    for note in found.notes:
        say(note, fg="yellow")


@study.command()
def add(
    name: Annotated[str, Argument(metavar="NAME", help="The participant's name or id.")],
    sources: Annotated[list[Path], Argument(metavar="AUDIO...", help="A file a prompt, their folder, or a long take.")],
    date: Annotated[str, Option("--date", "--recorded", metavar="DATE", help="The day it was recorded.")],
    session: Annotated[int | None, Option(metavar="N", help="Default: the one whose window is nearest.")] = None,
    equipment: Annotated[str | None, Option(metavar="TEXT", help="Default: as last time.")] = None,
    room: Annotated[str | None, Option(metavar="TEXT", help="Default: as last time.")] = None,
    replace: Annotated[bool, Option("--replace", help="Reject the session's earlier readings of these.")] = False,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Take in a session that was recorded elsewhere."""
    with progress_bars() as watcher:
        added = studying.study_add(
            name,
            sources,
            date=date,
            session=session,
            equipment=equipment,
            room=room,
            replace=replace,
            corpus=corpus,
            watcher=watcher,
        )
    if json:
        print_json(added)
    else:
        say(
            f"{counted(added.clips, 'new clip')} in session {added.number} ({added.session}), of {added.date}",
            bold=True,
        )
        if c := added.conditions:
            say(f"Level {c.level_db:.0f} dB, noise floor {c.noise_db:.0f} dB, bandwidth {c.bandwidth_hz} Hz")
        show_findings(added.findings)
    raise typer.Exit(1 if any(finding.kind in _FAULTS for finding in added.findings) else 0)


@study.command()
def status(
    on: Annotated[str | None, Option(metavar="DATE", help="Default: today.")] = None,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Show who has recorded what, and whom to call this week."""
    found = studying.study_status(on, corpus=corpus)
    if json:
        return print_json(found)
    if not found.participants:
        return say('Nobody has joined yet: voxcorpus study join "NAME" --gender G --born DATE --consent TEXT')
    print_table(
        ["id", *(f"{visit.number:>2}" for visit in found.participants[0].sessions), "name"],
        [(p.speaker, *(f" {_MARKS[visit.state]}" for visit in p.sessions), p.name) for p in found.participants],
    )
    say("  ".join(f"{mark} {state}" for state, mark in _MARKS.items()).replace("outside", "outside the window"))
    genders = ", ".join(f"{count} {gender}" for gender, count in found.genders.items())
    say(f"\n{counted(len(found.participants), 'participant')}: {genders}")
    say(f"\nTo call in the week from {found.on}:{'' if found.calls else ' nobody'}", bold=True)
    if found.calls:
        rows = [(c.number, c.earliest, c.latest, c.state, c.contact, c.name) for c in found.calls]
        print_table(["session", "from", "to", "state", "contact", "name"], rows, indent="  ")
    say("\n" * bool(found.findings), nl=False)
    show_findings(found.findings)
