"""`harvest`, `track`, `search` and `archive`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import voxcorpus
from voxcorpus.cli import options as shared
from voxcorpus.cli.hits import show_archive, show_hits, show_report
from voxcorpus.cli.output import clock, complain, counted, print_json, print_table, progress_bars, say
from voxcorpus.cli.reports import MOST_OF_A_KIND
from voxcorpus.cli.summary import quoted, short, show_speakers

if TYPE_CHECKING:
    from schemas.archive import Arrival, Harvested

app = typer.Typer()
archive = typer.Typer(no_args_is_help=True, help="Look into the archive, name its voices, and correct it.")
app.add_typer(archive, name="archive")

Media = Annotated[
    list[str] | None, Argument(metavar="MEDIA...", help="Links, files, folders, or a table with channels and dates.")
]
Channel = Annotated[str | None, Option(metavar="NAME", help="Default: the site's, or the name of the file's folder.")]
Date = Annotated[
    str | None, Option("--date", "--recorded", metavar="DATE", help="Default: the upload's, or one in the file's name.")
]
Turns = Annotated[list[str], Argument(metavar="TURN...", help="As `search` lists them.")]
Whose = Annotated[str | None, Option(metavar="NAME", help="Default: whom the turn is taken for.")]


@app.command()
def harvest(
    media: Media = None,
    people: Annotated[
        Path | None,
        Option("--people", "--names", metavar="FILE", help="Whom to look for, beside the corpus's speakers."),
    ] = None,
    search: Annotated[bool, Option("--search", help="Then run `collect --search` for those seldom seen.")] = False,
    channel: Channel = None,
    date: Date = None,
    embedder: shared.Embedder = None,
    asr: shared.Asr = None,
    models: shared.Models = None,
    cookies: shared.Cookies = None,
    cookies_from_browser: shared.Browser = None,
    pause: shared.Pause = None,
    allow_private: shared.AllowPrivate = False,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Collect people from the names on newscasts' screens."""
    if not (media or people):
        raise typer.BadParameter("give some MEDIA, or a new list of --people for the programmes that have been read")
    with progress_bars() as watcher:
        report = voxcorpus.harvest(
            media or (),
            people=people,
            search=search,
            channel=channel,
            date=date,
            embedder=embedder,
            asr=asr,
            models=models,
            corpus=corpus,
            cookies=cookies,
            cookies_from_browser=cookies_from_browser,
            pause_s=pause,
            allow_private=allow_private,
            watcher=watcher,
        )
    print_json(report) if json else _show_harvest(report, searched=search)
    _end(report.sources, report.failures)


@app.command()
def track(
    media: Media = None,
    channel: Channel = None,
    date: Date = None,
    threshold: Annotated[
        float | None, Option(metavar="P", help="The confidence, up to 1, from which a turn is named. Default: 0.9.")
    ] = None,
    min_speech: Annotated[
        float | None, Option(metavar="SECONDS", help="That a speaker needs to be looked for. Default: 45.")
    ] = None,
    audio_only: Annotated[bool, Option("--audio-only", help="Do not keep a link's picture.")] = False,
    embedder: shared.Embedder = None,
    asr: shared.Asr = None,
    models: shared.Models = None,
    cookies: shared.Cookies = None,
    cookies_from_browser: shared.Browser = None,
    pause: shared.Pause = None,
    allow_private: shared.AllowPrivate = False,
    cluster: shared.Cluster = None,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Index an archive against the corpus's speakers."""
    with progress_bars() as watcher:
        report = voxcorpus.track(
            media or (),
            video=not audio_only,
            channel=channel,
            date=date,
            threshold=threshold,
            min_speech_s=min_speech,
            corpus=corpus,
            embedder=embedder,
            asr=asr,
            models=models,
            watcher=watcher,
            cookies=cookies,
            cookies_from_browser=cookies_from_browser,
            pause_s=pause,
            allow_private=allow_private,
            cluster=cluster,
        )
    if json:
        print_json(report)
    else:
        show_archive(report.archive)
        say("  Next: voxcorpus search NAME, voxcorpus archive unknown, or voxcorpus serve", fg="green")
    _end(report.sources, report.failures)


@app.command()
def search(
    query: Annotated[
        list[str] | None, Argument(metavar="NAME", help='Or "A with B", "A talking about WORDS", or an unknown voice.')
    ] = None,
    beside: Annotated[list[str] | None, Option("--with", metavar="NAME", help="Only in programmes with them.")] = None,
    about: Annotated[str | None, Option(metavar="WORDS", help="Only turns in which these are said.")] = None,
    sample: Annotated[Path | None, Option(metavar="AUDIO", help="Instead, find the voice in this file.")] = None,
    channel: Annotated[str | None, Option(metavar="NAME", help="Only on this channel.")] = None,
    threshold: Annotated[float | None, Option(metavar="P", help="The least confidence, for this search.")] = None,
    limit: Annotated[int | None, Option(metavar="N", min=1, help="At most this many turns.")] = None,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Find somebody's turns in the archive."""
    if not (query or about or sample):
        raise typer.BadParameter("give a NAME, some words with --about, or a --sample")
    with progress_bars() as watcher:
        hits = voxcorpus.search(
            " ".join(query or ()),
            beside=beside or (),
            about=about,
            sample=sample,
            channel=channel,
            threshold=threshold,
            limit=limit,
            corpus=corpus,
            watcher=watcher,
        )
    if json:
        return print_json(hits)
    show_hits(hits) if hits else say("No turn was found.")


@archive.command("list")
def programmes(corpus: shared.Corpus = None, json: shared.Json = False) -> None:
    """Each programme, with its channel and date."""
    with progress_bars() as watcher:
        found = voxcorpus.programmes(corpus=corpus, watcher=watcher)
    rows = [(p.recording, p.channel, p.date, clock(p.duration), short(p.source)) for p in found]
    print_json(found) if json else print_table(["programme", "channel", "date", "length", "source"], rows)


@archive.command()
def timeline(
    programme: Annotated[str, Argument(metavar="PROGRAMME", help="Its id, link or file.")],
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Who speaks when in a programme."""
    with progress_bars() as watcher:
        found = voxcorpus.timeline(programme, corpus=corpus, watcher=watcher)
    if json:
        return print_json(found)
    show_hits(found.turns)
    say("".join(f"Music from {clock(start)} to {clock(end)}\n" for start, end in found.music), nl=False)


@archive.command()
def unknown(
    limit: Annotated[int | None, Option(metavar="N", min=1, help="At most this many.")] = None,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """The voices with no name, those in most programmes first."""
    with progress_bars() as watcher:
        voices = voxcorpus.unknown_voices(limit=limit, corpus=corpus, watcher=watcher)
    if json:
        return print_json(voices)
    rows = [(v.id, v.programmes, v.channels, v.turns, v.speech_s / 60) for v in voices]
    print_table(["voice", "programmes", "channels", "turns", "minutes"], rows)
    say("\nTo hear one: voxcorpus search VOICE. To name it: voxcorpus archive name VOICE NAME", fg="green")


@archive.command()
def name(
    voice: Annotated[str, Argument(metavar="VOICE", help="An unknown voice, or one turn.")],
    name: Annotated[str, Argument(metavar="NAME", help="A speaker, or somebody new.")],
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Say whose an unknown voice is."""
    (print_json if json else show_hits)(voxcorpus.name_voice(voice, name, corpus=corpus))


@archive.command()
def right(
    turns: Turns,
    name: Whose = None,
    join: Annotated[bool, Option("--join", help="Also make clips of them, in the corpus.")] = False,
    corpus: shared.Corpus = None,
    json: shared.Json = False,
) -> None:
    """Say that turns are named rightly."""
    (print_json if json else show_hits)([voxcorpus.mark_turn(t, right=True, name=name, corpus=corpus) for t in turns])
    for turn in turns if join else ():
        say(f"{counted(voxcorpus.join_turn(turn, corpus=corpus), 'clip')} of {turn} joined the corpus.", err=json)


@archive.command()
def wrong(turns: Turns, name: Whose = None, corpus: shared.Corpus = None, json: shared.Json = False) -> None:
    """Say that turns are somebody else's."""
    (print_json if json else show_hits)([voxcorpus.mark_turn(t, right=False, name=name, corpus=corpus) for t in turns])


@archive.command()
def report(corpus: shared.Corpus = None, json: shared.Json = False) -> None:
    """The dictionary's size, speakers by channel, and who is mistaken or missed."""
    with progress_bars() as watcher:
        found = voxcorpus.archive_report(corpus=corpus, watcher=watcher)
    (print_json if json else show_report)(found)


def _show_harvest(report: Harvested, *, searched: bool) -> None:
    frames, speakers = counted(report.frames_read, "frame"), counted(len(report.speakers), "speaker")
    say(f"Read {frames}. The names on screen give {speakers}:\n", bold=True)
    show_speakers(list(report.speakers))
    if report.refused:
        say(f"\nNot tied to a voice, {len(report.refused)} in all:")
        say("\n".join(f"  {line}" for line in report.refused[:MOST_OF_A_KIND]))
    if report.unseen:
        say(f"\nNever on screen: {report.unseen} of the list.")
    say()
    if report.speakers:
        say("  Next: voxcorpus serve, to settle the pending voices and confirm the others", fg="green")
    if report.seldom and not searched:
        first = quoted(report.seldom[0])
        how = f"voxcorpus collect {first} --search {first}, or for all {len(report.seldom)} add --search here"
        say(f"  Next: find more speech of those who are seldom on screen: {how}", fg="green")


def _end(sources: Sequence[Arrival], failures: list[Arrival]) -> None:
    for each in (each for each in sources if each.detail):
        line = f"{short(each.source)}: {each.detail}"
        complain(line) if each in failures else say(f"Note: {line}", err=True, fg="yellow")
    raise typer.Exit(1 if failures else 0)
