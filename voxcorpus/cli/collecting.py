"""`demo`, `collect` and `confirm`."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import voxcorpus
from voxcorpus.arguments import store_at
from voxcorpus.cli import options as shared
from voxcorpus.cli.evaluating import show_evaluation
from voxcorpus.cli.output import complain, print_json, progress_bars, say
from voxcorpus.cli.summary import short, show_report, show_standing
from voxcorpus.collecting import Options
from voxcorpus.demonstrating import DEMO_FOLDER

if TYPE_CHECKING:
    from schemas.request import Report
    from schemas.results import Standing

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[Path, Argument(metavar="[DIR]", help="Where to put the corpus.")] = Path(DEMO_FOLDER),
    models: shared.Models = None,
    json: shared.Json = False,
) -> None:
    """Collect, release and evaluate bundled synthetic interviews."""
    with progress_bars() as watcher:
        watcher.note("These interviews are synthetic: text-to-speech voices, with invented names.")
        report = voxcorpus.demo(folder, models=models, watcher=watcher)
    if json:
        return print_json(report)
    show_standing(report.speakers[0], list(report.sessions), report.corpus, advise=False)
    say(f"With one of the hosts, that is released in {short(report.release)}.")
    show_evaluation(report.evaluation)
    say('\nNow your own: voxcorpus collect "NAME" LINK LINK LINK --gender f --born DATE')


@app.command()
def collect(
    name: Annotated[str | None, Argument(metavar="NAME", help="Whom to collect.")] = None,
    sources: Annotated[
        list[str] | None, Argument(metavar="SOURCE...", help="Links, playlists, files, folders.")
    ] = None,
    roster: Annotated[Path | None, Option(metavar="FILE", help="Collect everybody in a CSV or spreadsheet.")] = None,
    search: Annotated[list[str] | None, Option(metavar="WORDS", help="Also take long videos found on YouTube.")] = None,
    gender: shared.Gender = None,
    born: shared.Born = None,
    died: shared.Died = None,
    consent: shared.Consent = None,
    recorded: Annotated[
        list[str] | None, Option(metavar="DATE", help="Once for all sources, or once for each.")
    ] = None,
    age: shared.Age = None,
    style: shared.Style = None,
    channel: shared.Channel = None,
    reference: Annotated[list[Path] | None, Option(metavar="AUDIO", help="A sample of the person alone.")] = None,
    labels: Annotated[list[Path] | None, Option(metavar="FILE|DIR", help="Your own diarization of a source.")] = None,
    label: shared.Label = None,
    language: shared.Language = None,
    embedder: shared.Embedder = None,
    diarizer: shared.Diarizer = None,
    pipeline: shared.Pipeline = None,
    asr: shared.Asr = None,
    models: shared.Models = None,
    video: Annotated[bool, Option("--video", help="Keep each link's picture too.")] = False,
    beyond_quota: Annotated[
        bool, Option("--beyond-quota", help="Fetch every link, even once the quota is met.")
    ] = False,
    search_results: Annotated[int, Option(metavar="N", min=1, help="Videos to take from each search.")] = 5,
    cookies: shared.Cookies = None,
    cookies_from_browser: shared.Browser = None,
    pause: shared.Pause = None,
    allow_private: shared.AllowPrivate = False,
    cluster: shared.Cluster = None,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Turn interviews into clean, labelled clips of one person."""
    person: dict[str, Any] = {"gender": gender, "born": born, "died": died, "consent": consent, "recorded": recorded}
    person |= {"age": age, "style": style, "channel": channel, "label": label}
    person |= {"search": search, "reference": reference, "labels": labels}
    if roster and (name or any(person.values())):
        raise typer.BadParameter("with --roster, the names, sources and dates go in the roster")
    if not roster and not (name and (sources or search or reference)):
        raise typer.BadParameter("give a NAME and at least one SOURCE or --search; or a --roster")
    if name and sources and _is_rest_of(name, sources[0]):
        raise typer.BadParameter(
            f'{sources[0]!r} is no link, file or folder. If it is part of the name, write "{name} {sources[0]}"'
        )
    with progress_bars() as watcher:
        options = Options(
            corpus=corpus,
            language=language,
            embedder=embedder,
            diarizer=diarizer,
            pipeline=pipeline,
            asr=asr,
            models=models,
            video=video,
            beyond_quota=beyond_quota,
            search_results=search_results,
            cookies=cookies,
            cookies_from_browser=cookies_from_browser,
            pause_s=pause,
            allow_private=allow_private,
            cluster=cluster,
            watcher=watcher,
        )
        if roster:
            report = voxcorpus.collect_roster(roster, **options)
        else:
            report = voxcorpus.collect(name or "", sources or (), **person, **options)
    _finish(report, json, ask=sys.stdin.isatty() and sys.stdout.isatty())


@app.command()
def confirm(
    name: Annotated[str, Argument(metavar="NAME", help="The speaker.")],
    voice: Annotated[
        str, Argument(metavar="VOICE", help="A voice that `collect` listed, or its name in a label file.")
    ],
    is_not: Annotated[bool, Option("--not", help="The voice is somebody else's.")] = False,
    also: Annotated[bool, Option("--also", help="As well as the one you confirmed in the same conversation.")] = False,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Settle which voice is the speaker's."""
    show(voxcorpus.confirm(name, voice, same=not is_not, also=also, corpus=corpus), corpus, json)


def show(standing: Standing, corpus: Path | None, json: bool) -> None:
    if json:
        print_json(standing)
    else:
        show_standing(standing, voxcorpus.sessions(standing.id, corpus=corpus), store_at(corpus).root)


def _is_rest_of(name: str, source: str) -> bool:
    """Whether a name was typed without its quotes, and would start a speaker under its first word."""
    return " " not in name and bool(re.fullmatch(r"[^\W\d][\w'’-]*\.?", source)) and not Path(source).exists()


def _finish(report: Report, json: bool, *, ask: bool) -> None:
    if json:
        print_json(report)
        for failure in report.failures:
            complain(f"{failure.source}: {failure.detail}")
    else:
        show_report(report)
        for standing in report.speakers if ask else ():
            _ask(standing, report.corpus)
    raise typer.Exit(1 if report.failures else 0)


def _ask(standing: Standing, corpus: Path) -> None:
    while standing.candidates and not standing.clips:
        say()
        if not (
            voice := typer.prompt(
                f"Which voice is {standing.name}? (Enter to leave it for later)", "", show_default=False
            )
        ):
            return None
        try:
            standing = voxcorpus.confirm(standing.id, voice.strip(), corpus=corpus)
        except voxcorpus.NotFound as error:
            complain(str(error))
        else:
            return show(standing, corpus, json=False)
