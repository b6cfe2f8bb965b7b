"""A corpus's findings, each with the clips that a curator would want side by side."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from corpus.checks.audit import Audit
from corpus.checks.rules import broken_rules
from corpus.classwork.merger import collisions
from corpus.review.questions import bare
from corpus.survey import Survey
from schemas.findings import Finding
from schemas.results import Clip, Results
from schemas.review import Case, Side
from schemas.span import RATE

_ON_A_SIDE = 3


def cases_in(survey: Survey, results: Results) -> list[Case]:
    by_speaker: dict[str, list[Clip]] = defaultdict(list)
    for clip in results.clips:
        by_speaker[clip.speaker].append(clip)
    findings = [*collisions(survey.ledger), *Audit(survey, results).findings(), *broken_rules(survey.ledger, results)]
    return [_case(finding, [c for key in finding.speakers for c in by_speaker[key]], survey) for finding in findings]


def _case(finding: Finding, clips: list[Clip], survey: Survey) -> Case:
    ledger, ids = survey.ledger, set(finding.clips)
    names = {key: ledger.speakers[key].name for key in finding.speakers}
    named, sides = [clip for clip in clips if clip.clip in ids], []
    if finding.kind in ("same-person", "collision"):
        sides = [_typical(f"{name} ({key})", (c for c in clips if c.speaker == key)) for key, name in names.items()]
    elif finding.kind == "same-occasion":
        sides = [_typical(f"Session {key}", (c for c in clips if c.session == key)) for key in finding.sessions]
    elif finding.kind == "duplicate" and (twins := _twins(named, survey)):
        sides = [
            Side(title=ledger.recordings[own[0].recording].title or own[0].session, clips=own)
            for own in zip(*twins, strict=True)
        ]
    elif named:
        sides = [
            Side(title="In question", clips=tuple(named[:_ON_A_SIDE])),
            _typical(f"{names[named[0].speaker]} elsewhere", (clip for clip in clips if clip.clip not in ids)),
        ]
    open_to_verdict = finding.kind == "wrong-speaker" or (named and all(clip.reason == "contested" for clip in named))
    return Case(finding=finding, sides=tuple(sides), clips=tuple(map(bare, named)) if open_to_verdict else ())


def _typical(title: str, clips: Iterable[Clip]) -> Side:
    return Side(title=title, clips=tuple(heapq.nlargest(_ON_A_SIDE, clips, key=lambda c: (bool(c.path), c.score))))


def _twins(clips: list[Clip], survey: Survey) -> list[tuple[Clip, Clip]]:
    """Clips of one recording, each with the same moment in its copy."""
    recordings = dict.fromkeys(clip.recording for clip in clips)
    if len(recordings) != 2:
        return []
    here, there = recordings
    placed = (
        (clip, match.place(clip.span))
        for clip in clips
        for match in survey.sessions.copies.shared[here].get(there, [])
        if clip.recording == here and 3 * clip.span.shared([match.here]) >= clip.span.length
    )
    return [
        (clip, clip.but(recording=there, start=max(span.start, 0) / RATE, end=span.end / RATE))
        for clip, span in islice(placed, _ON_A_SIDE)
    ]
