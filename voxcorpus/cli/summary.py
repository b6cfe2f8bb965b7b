"""What a user reads after collecting: minutes against the quota, sessions, what was left out, and what to do next."""

from __future__ import annotations

import os
import re
import shlex
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import voxcorpus
from voxcorpus.arguments import store_at
from voxcorpus.cli.output import clock, counted, print_table, say

if TYPE_CHECKING:
    from schemas.config import Config
    from schemas.request import Report
    from schemas.results import Clip, Session, Standing

MOST_CANDIDATES = 8

_BASES = {
    "confirmed": "confirmed by a person",
    "labels": "named in a label file",
    "reference": "matched to the reference sample",
    "recurrence": "the one voice that recurs across sessions",
    "captions": "named in the captions",
    "screen": "named on screen in two programmes or more",
    None: "not settled",
}
_SESSION_NOTES = {
    "heard": "",
    "pending": "waits for a listen",
    "not-heard": "not heard in it",
    "other-language": "set aside: another language",
}
_SETBACKS = {"failed": "Failed", "later": "Not now", "other-language": "Set aside"}


def show_report(report: Report) -> None:
    for standing in report.speakers:
        show_standing(standing, [s for s in report.sessions if s.speaker == standing.id], report.corpus)
        if not standing.confirmed and any(o.speaker == standing.id and o.status == "new" for o in report.sources):
            _show_like_names(standing, report.corpus)
    if skipped := sum(outcome.status == "beyond-quota" for outcome in report.sources):
        say(f"\nThe quota was met without {counted(skipped, 'further link')}; --beyond-quota fetches those too.")
    remarks = [outcome for outcome in report.sources if outcome.detail]
    say("\n" * bool(remarks), nl=False)
    for outcome in remarks:
        colour = "red" if outcome in report.failures else "yellow"
        say(f"{_SETBACKS.get(outcome.status, 'Note')}: {short(outcome.source)}: {outcome.detail}", fg=colour)


def show_standing(standing: Standing, sessions: list[Session], corpus: Path, *, advise: bool = True) -> None:
    from schemas.results import REASONS

    config = store_at(corpus).config()
    rules = config.rules
    quota = (
        f" of the {rules.quota_min_minutes:g} to {rules.quota_max_minutes:g} wanted" if rules.quota_max_minutes else ""
    )
    totals = f"{counted(standing.clips, 'clip')} from {counted(standing.sessions, 'session')}"
    say(f"\n{standing.name}: {standing.accepted_s / 60:.1f} minutes{quota}, in {totals}", bold=True)
    say(f"  Voice: {_BASES[standing.basis]}")
    if standing.clips:
        say(f"  Clips: {short(corpus / 'wav' / standing.id)}, listed with their text in {short(corpus / 'clips.csv')}")
    if sessions:
        say()
        show_sessions(sessions, indent="  ")
    if len(languages := {s.language for s in sessions if s.clips} - {None}) > 1:
        say(f"  These are in {len(languages)} languages; `voxcorpus init --language CODE` keeps one.", fg="yellow")
    if standing.left_out:
        say()
        rows = [(count, reason, REASONS[reason]) for reason, count in standing.left_out.items()]
        print_table(["left out", "reason", ""], rows, indent="  ")
    if standing.candidates and advise:
        _show_candidates(standing, corpus)
    say()
    for step in _next_steps(standing, sessions, config, corpus) if advise else ():
        say(f"  Next: {step}", fg="green")


def show_sessions(sessions: list[Session], indent: str = "") -> None:
    rows = [
        (
            s.session,
            s.speaker,
            f"{s.date} (upload)" if s.date_origin == "upload" else s.date,
            s.age,
            s.clips,
            s.accepted_s / 60,
            " + ".join(source if "://" in source else Path(source).name for source in s.sources),
            _SESSION_NOTES[s.status],
        )
        for s in sessions
    ]
    table = [("session", "speaker", "date", "age", "clips", "minutes", "sources", ""), *rows]
    if indent:  # under the speaker's own name
        table = [(row[0], *row[2:]) for row in table]  # type: ignore[misc]
    print_table([str(heading) for heading in table[0]], table[1:], indent)


def show_speakers(speakers: list[Standing]) -> None:
    print_table(
        ["speaker", "name", "gender", "born", "sessions", "clips", "minutes", "pending", "confirmed"],
        [
            (
                *(s.id, s.name, s.gender, s.born, s.sessions, s.clips),
                s.accepted_s / 60,
                s.pending_s / 60,
                "yes" if s.confirmed else "no",
            )
            for s in speakers
        ],
    )


def show_clips(clips: list[Clip]) -> None:
    print_table(
        ["clip", "speaker", "session", "voice", "start", "end", "status", "reason", "file", "text"],
        [
            (c.clip, c.speaker, c.session, c.voice, c.start, c.end, c.status, c.reason, (c.path or "")[-9:], c.text)
            for c in clips
        ],
    )


def short(place: str | Path) -> str:
    """A path from the current directory, if it lies within it."""
    return str(place).removeprefix(f"{Path.cwd()}{os.sep}")


def quoted(text: str) -> str:
    """For pasting into a command. Windows' shell knows only double quotes."""
    if os.name != "nt" and re.search(r'["$`\\!]', text):
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w./\\:-]+", text) else f'"{text}"'


def _corpus_option(corpus: Path) -> str:
    return "" if store_at(None).root == corpus else f" --corpus {quoted(short(corpus))}"


def _show_like_names(standing: Standing, corpus: Path) -> None:
    from corpus.classwork.claims import is_spelling_of

    earlier = takewhile(lambda other: other.id != standing.id, voxcorpus.speakers(corpus=corpus))
    if like := next((other for other in earlier if is_spelling_of(other.name, standing.name)), None):
        join = f"voxcorpus speaker join {like.id} {standing.id}{_corpus_option(corpus)}"
        say(f"  {like.name} is here too. If they are one person: {join}", fg="yellow")


def _show_candidates(standing: Standing, corpus: Path) -> None:
    say("\n  Voices to listen to:", bold=True)
    for each in standing.candidates[:MOST_CANDIDATES]:
        facts = [f"talks {clock(each.talk_s)} in {counted(each.sessions, 'session')}"]
        facts += [f"called {each.label}"] * bool(each.label) + ["also in others' recordings"] * each.heard_elsewhere
        say(f"  {each.voice}  {', '.join(facts)}")
        if each.quote:
            say(f"      “{each.quote[:150]}”")
        say(f"      play {short(corpus / each.sample)}, or {short(each.source)} at {clock(each.at_s)}")
    if (more := len(standing.candidates) - MOST_CANDIDATES) > 0:
        say(f"  and {more} more, in `voxcorpus list speakers --json`")


def _next_steps(standing: Standing, sessions: list[Session], config: Config, corpus: Path) -> list[str]:
    rules, name, where = config.rules, quoted(standing.name), _corpus_option(corpus)
    steps = []
    if standing.candidates:
        guessed = standing.basis and not standing.confirmed
        what = "check that this is" if guessed else "say which, if any, is"
        voice = standing.candidates[0].voice if guessed else "VOICE"
        steps.append(f"play the samples and {what} {standing.name}: voxcorpus confirm {name} {voice}{where}")
    if "gender" in standing.missing:
        steps.append(f"give the gender: voxcorpus edit speaker {name} --gender f|m|x{where}")
    if "age" in standing.missing and not standing.born:
        steps.append(f"give the date of birth: voxcorpus edit speaker {name} --born DATE{where}")
    elif "age" in standing.missing:
        undated = next(s.session for s in sessions if s.age is None and s.status == "heard")
        steps.append(f"date each session (the year will do): voxcorpus edit session {undated} --recorded DATE{where}")
    minutes, more_sessions = rules.quota_min_minutes - standing.accepted_s / 60, rules.min_sessions - standing.sessions
    if (standing.basis or not standing.candidates) and (minutes > 0 or more_sessions > 0):
        wants = [f"{minutes:.1f} more minutes"] * (minutes > 0) + [counted(more_sessions, "more session")] * (
            more_sessions > 0
        )
        steps.append(f"find {' and '.join(wants)}: voxcorpus collect {name} SOURCE...{where}")
    return steps or [f"hand it in: voxcorpus submit{where}" if config.claims else "nothing; this speaker is complete."]
