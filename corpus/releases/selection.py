"""What goes into a release and into which split, with the checks that it cannot leak."""

from collections import defaultdict
from collections.abc import Callable

from corpus.checks.audit import Audit
from corpus.checks.occasions import same_occasions
from corpus.clipfiles import contents_of, known_hashes
from corpus.groups import groups_of
from corpus.releases.history import numbered
from corpus.releases.pseudonyms import Pseudonyms
from corpus.releases.splits import assign, inherited
from corpus.releases.timeline import chronological, with_times
from corpus.statistics import rows_in
from corpus.survey import Survey
from schemas.errors import Refused
from schemas.release import Edition, Extract, Move, Row, Split, Splits
from schemas.results import Clip, Results


class Selection:
    """The accepted clips of confirmed speakers. `rows`, `extracts` and `clips` go side by side, in order of path."""

    def __init__(self, survey: Survey, results: Results, history: Splits, edition: Edition) -> None:
        self.survey, self.results, self.edition, self.audit = survey, results, edition, Audit(survey, results)
        confirmed = {speaker.id for speaker in results.speakers if speaker.confirmed}
        self.left_out = [speaker.id for speaker in results.speakers if not speaker.confirmed]
        clips = [clip for clip in results.clips if clip.path and clip.speaker in confirmed]
        if not clips:
            hint = "Confirm their voices with `voxcorpus confirm`." if self.left_out else "Collect or import some."
            raise Refused(f"There are no accepted clips of confirmed speakers to release. {hint}")
        self.by_date, self.pseudonyms = edition.layout == "sessions", Pseudonyms(survey.ledger)
        self.is_timed = self.by_date or self.pseudonyms.apply
        facts = [row for row in rows_in(results) if row.speaker in confirmed]
        self.undated = sorted({row.session for row in facts if not row.date and self.by_date}, key=str)
        if self.undated:
            clips = [clip for clip, row in zip(clips, facts, strict=True) if row.date]
            if not (facts := [row for row in facts if row.date]):
                raise Refused("No session has a date to be ordered by: `voxcorpus edit session ID --recorded DATE`.")
        released = {(clip.speaker, clip.session) for clip in clips}
        self._sessions = [session for session in results.sessions if (session.speaker, session.session) in released]
        self.pseudonyms.check(self._sessions)
        known = known_hashes(survey.ledger.store, contents_of(clips))
        hashes = [known[clip.path or ""] for clip in clips]

        first_with: dict[str, str] = {}  # clips too short for a fingerprint may still be the very same samples
        twins = {
            (first_with.setdefault(sha256, clip.session), clip.session)
            for clip, sha256 in zip(clips, hashes, strict=True)
        }
        self.units = _units(survey, sorted(twins))
        seconds: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for clip in clips:
            seconds[self.units[clip.session]][clip.speaker] += clip.duration
        splits, self.moved = self._split(seconds, history)
        of = survey.sessions.of
        placed = {
            recording: splits[self.units[of[recording]]] for recording in of if self.units[of[recording]] in splits
        }
        remembered = (
            {"by_date": history.by_date | placed} if self.by_date else {"recordings": history.recordings | placed}
        )
        carried = edition.model_dump(include={"name", "licence", "seed"})
        paths, self.history = numbered(clips, history.but(**carried, **remembered))

        made = []
        for clip, path, sha256, row in zip(clips, paths, hashes, self._as_shown(clips, facts), strict=True):
            split, folder = splits[self.units[clip.session]], f"{row.date}_" * self.by_date + f"{row.session}"
            path = f"wav/{row.speaker}/{folder}/{path.rpartition('/')[2]}"
            if edition.closed_test and split == "test":
                path = f"wav/closed/{sha256[:16]}.wav"
            extract = Extract(path=path, recording=clip.recording, sha256=sha256, **clip.span._asdict())
            made.append((row.but(path=path, split=split), extract, clip))
        made = sorted({each[0].path: each for each in made}.values(), key=lambda each: each[0].path)
        self.rows, self.extracts, self.clips = [m[0] for m in made], [m[1] for m in made], [m[2] for m in made]
        self._refuse_leaks()
        # From here on, speakers and sessions go by the ids that the release shows.
        self.units = {row.session or "": self.units[c.session] for row, c in zip(self.rows, self.clips, strict=True)}
        self.alike = {(self.pseudonyms.speaker(a), self.pseudonyms.speaker(b)) for a, b in self.audit.same_people}

    def is_hidden(self, row: Row) -> bool:
        return self.edition.closed_test and row.split == "test"

    def _as_shown(self, clips: list[Clip], rows: list[Row]) -> list[Row]:
        if not self.is_timed:
            return rows
        origins, pseudonyms = self.survey.ledger.recordings, self.pseudonyms
        speakers = {key: pseudonyms.speaker(key) for key in {clip.speaker for clip in clips}}
        sessions = {key: pseudonyms.session(key) for key in {clip.session for clip in clips}}
        visits = {key: origin.imported and origin.imported.visit for key, origin in origins.items()}
        return with_times(
            [
                row.but(speaker=speakers[clip.speaker], session=sessions[clip.session], visit=visits[clip.recording])
                for clip, row in zip(clips, pseudonyms.ages(rows), strict=True)
            ]
        )

    def _split(self, seconds: dict[str, dict[str, float]], history: Splits) -> tuple[dict[str, Split], list[Move]]:
        earlier: dict[str, dict[tuple[str, Split], None]] = defaultdict(dict)
        before = history.by_date if self.by_date else history.recordings
        for recording, session in self.survey.sessions.of.items():
            if (split := before.get(recording)) and self.units[session] in seconds:
                earlier[self.units[session]][session, split] = None
        fixed = {unit: split for unit, was in earlier.items() if (split := inherited(old for _, old in was))}
        splits = (
            chronological(self._sessions, self.units, fixed)
            if self.by_date
            else assign(seconds, fixed, self.edition.seed)
        )
        late = {"reason": "it is not later than a session in that split"}
        moved = [
            Move(session=s, old=old, new=splits[unit], **(late if splits[unit] != fixed[unit] else {}))
            for unit, was in earlier.items()
            for s, old in was
            if old != splits[unit]
        ]
        return splits, moved

    def _refuse_leaks(self) -> None:
        """From the finished rows, whatever was meant above."""
        things: dict[str, Callable[[Row, Extract], str | None]] = {
            "session": lambda row, _: row.session,
            "recording": lambda _, extract: extract.recording,
            "audio": lambda _, extract: extract.sha256,
        }
        for name, thing in things.items():
            seen: dict[str | None, Row] = {}
            for row, extract in zip(self.rows, self.extracts, strict=True):
                if (other := seen.setdefault(thing(row, extract), row)).split != row.split:
                    raise Refused(f"{other.path} and {row.path} have one {name} and would be in two splits.")


def _units(survey: Survey, twins: list[tuple[str, str]]) -> dict[str, str]:
    """Sessions stay together if they share audio, even where a person has split them, or may be of one event."""
    of = survey.sessions.of
    pairs = [*sorted(survey.sessions.copies.pairs), *(found.recordings for found in same_occasions(survey))]
    return groups_of(sorted(set(of.values())), [*twins, *((of[a], of[b]) for a, b in pairs)])
