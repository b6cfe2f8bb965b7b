"""The time-varying voiceprint paper's experiment: enrol in one session, and test in every one."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import median

import numpy as np

from annotations.samples import Floats, Ints
from corpus.baselines.classic import Classic
from corpus.baselines.clipsets import ClipSet
from corpus.baselines.drift import GAPS_DAYS, Tally, conclusions
from corpus.baselines.metrics import Curve
from corpus.baselines.systems import Scorer, VectorSystem
from corpus.releases.timeline import day_of_row, numbered_by_time
from corpus.statistics import by_speaker
from corpus.watcher import Watcher
from schemas.aging import Aging, Cell, SystemAging, Updating
from schemas.errors import Unsupported
from schemas.evaluation import Setup
from schemas.release import Row
from schemas.study import is_word

ENROLLED = 3  # sentences, as in the paper
REMEMBERED = 3  # sessions, by a model that is updated
MIXTURES = 1024


class Protocol:
    """What a speaker enrols on is never tested: neither those clips, nor their other readings of those prompts."""

    def __init__(self, rows: Sequence[Row]) -> None:
        rows = [row for row in rows if row.speaker]
        dated = [row for row in rows if row.date]
        self.undated = len(rows) - len(dated)
        numbers = numbered_by_time(rows := dated or rows)
        self.speakers = {key: number for number, key in enumerate(sorted(by_speaker(rows)))}
        self.tests: dict[int, list[Row]] = defaultdict(list)
        self.days: dict[tuple[int, int], int | None] = {}  # by speaker and session, as is the next
        self.models: dict[tuple[int, int], list[Row]] = {}
        self.spare = [row for row in rows if is_word(row.prompt)]
        for key, own in sorted(by_speaker(row for row in rows if not is_word(row.prompt)).items()):
            self._draw(self.speakers[key], own, numbers)
        self.updates = {
            (speaker, session): [row for each in earlier[-REMEMBERED:] for row in self.models[speaker, each]]
            for speaker, session in self.days
            if (earlier := [number for number in range(session) if (speaker, number) in self.models])
        }
        self.by_upload = any(row.date_origin == "upload" for row in rows)

    def _draw(self, speaker: int, rows: list[Row], numbers: dict[tuple[str | None, str | None], int]) -> None:
        sessions, rng = defaultdict(list), random.Random(rows[0].speaker)
        for row in rows:
            sessions[numbers[row.speaker, row.session]].append(row)
        luck = {name: rng.random() for name in sorted({row.prompt or row.path for row in rows})}
        used = set()
        for session, own in sorted(sessions.items()):
            self.days[speaker, session] = day_of_row(own[0])
            if len(own) > ENROLLED:
                self.models[speaker, session] = sorted(own, key=lambda row: luck[row.prompt or row.path])[:ENROLLED]
                used |= {row.prompt or row.path for row in self.models[speaker, session]}
        for session, own in sessions.items():
            self.tests[session] += [row for row in own if (row.prompt or row.path) not in used]

    def gap(self, speaker: int, enrol: int, test: int) -> int | None:
        a, b = self.days.get((speaker, enrol)), self.days.get((speaker, test))
        return None if a is None or b is None else abs(a - b)

    def sessions(self) -> dict[int, float | None]:
        firsts = dict(sorted(self.days, reverse=True))
        since = defaultdict(list)
        for speaker, session in sorted(self.days, key=lambda pair: pair[1]):
            since[session].append(self.gap(speaker, firsts[speaker], session))
        return {n: None if None in days else median(day or 0 for day in days) for n, days in since.items()}


def aging(clips: ClipSet, system: Callable[[], object], setup: Setup, watcher: Watcher) -> Aging:
    """`system` gives the embedder that was asked for. GMM-UBM runs beside it, unless that is left out."""
    protocol = Protocol(clips.rows)
    if setup.embedder == "ivector" or setup.backend or setup.trials or setup.train:
        raise Unsupported(
            "it has trials of its own and scores them plainly: no ivector, --backend, --trials or --train"
        )
    if len({speaker for speaker, _ in protocol.models}) < 2 or len(protocol.tests) < 2:
        raise Unsupported(f"it takes two speakers with over {ENROLLED} clips in a session, and a second session")
    models, found = [*protocol.models.values(), *protocol.updates.values()], []
    notes = ["Some dates are only those of the uploads, so the true gaps may differ."] * protocol.by_upload
    if protocol.undated and any(protocol.days.values()):
        notes.append(f"{protocol.undated} clips have no date, and are left out.")
    if setup.embedder != "gmm-ubm" and isinstance(embedder := system(), VectorSystem):
        found.append(_run(embedder.name, embedder.scorer(models), protocol, watcher))
    if not found or (setup.classic and not setup.vectors):
        untested = [row for rows in protocol.models.values() for row in rows] + protocol.spare
        mixtures = setup.mixtures if "mixtures" in setup.model_fields_set else MIXTURES
        classic = Classic(clips, untested, setup.but(mixtures=mixtures), watcher)
        found.append(_run(classic.name, classic.scorer(models), protocol, watcher))
        notes.append(f"The UBM has {classic.mixtures} mixtures. It is trained on these speakers, but on no test clip.")
    return Aging(
        eer=found[0].cross_session.eer,
        speakers=len(protocol.speakers),
        sessions=protocol.sessions(),
        trials=len(protocol.models) * sum(map(len, protocol.tests.values())),
        systems=tuple(found),
        notes=tuple(notes),
    )


def _run(name: str, score: Scorer, protocol: Protocol, watcher: Watcher) -> SystemAging:
    """One test session at a time, so that only tallies of all the scores are ever held."""
    owners, sessions = np.array([*protocol.models, *protocol.updates]).T
    enrolments = np.arange(len(owners)) < len(protocol.models)
    firsts = {speaker: row for row, (speaker, _) in reversed(list(enumerate(protocol.models)))}
    tally, cells, by_session = Tally(len(protocol.speakers)), [], dict[int, tuple[float, float]]()
    with watcher.job(f"Scoring every pair of sessions with {name}") as advance:
        for session, tests in sorted(protocol.tests.items()):
            if not tests:
                continue
            scores, whose = score(tests), np.array([protocol.speakers[row.speaker or ""] for row in tests])
            tally.scale_to(scores)

            def eer(rows: Ints, scores: Floats = scores, whose: Ints = whose) -> Iterator[float]:
                if 0 < (is_target := owners[rows, None] == whose).sum() < is_target.size:
                    yield Curve(scores[rows].ravel(), is_target.ravel()).eer()

            for enrol in np.unique(sessions[enrolments]).tolist():
                rows = np.flatnonzero(enrolments & (sessions == enrol))
                about = {"enrol": enrol, "test": session, "same_session": enrol == session}
                cells += [Cell.checked(**about, trials=len(rows) * len(tests), eer=each) for each in eer(rows)]
            for row in np.flatnonzero(enrolments & np.isin(owners, whose)).tolist():
                speaker, enrol = int(owners[row]), int(sessions[row])
                gap = None if enrol == session else protocol.gap(speaker, enrol, session)
                pools = ["same" if enrol == session else "cross"]
                pools += [] if gap is None else [f"gap {np.searchsorted(GAPS_DAYS, gap)}"]
                tally.add(pools, speaker, scores[row], whose == speaker, gap)
            updated = np.flatnonzero(~enrolments & (sessions == session) & np.isin(owners, whose))
            fixed = np.array([firsts[speaker] for speaker in owners[updated].tolist()], int)
            for pool, rows in (("fixed", fixed), ("updated", updated)):
                for row in rows.tolist():
                    tally.add([pool], int(owners[row]), scores[row], whose == owners[row])
            for both in zip(eer(fixed), eer(updated), strict=True):
                by_session[session] = both
            advance(1 / len(protocol.tests))
    if not (cross := tally.pool("cross", "other sessions")):
        raise Unsupported(
            "no speaker has clips to enrol on in one session and to test in another, among other speakers"
        )
    first, latest = tally.pool("fixed", "first model"), tally.pool("updated", "updated model")
    can_update = first and latest and any(protocol.days.values())
    return SystemAging.checked(
        name=name,
        matrix=sorted(cells, key=lambda cell: (cell.enrol, cell.test)),
        same_session=tally.pool("same", "same session"),
        cross_session=cross,
        updating=Updating.checked(fixed=first, updated=latest, by_session=by_session) if can_update else None,
        **conclusions(tally),
    )
