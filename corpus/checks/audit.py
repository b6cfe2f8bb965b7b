"""What listening to a whole corpus finds, the most urgent first."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from corpus.checks.listening import Heard, misfits, same_people
from corpus.checks.occasions import same_occasions
from corpus.survey import Survey
from schemas.findings import Finding
from schemas.results import Clip, Results


class Audit:
    def __init__(self, survey: Survey, results: Results) -> None:
        self._survey = survey
        self._all: dict[str, list[Clip]] = defaultdict(list)
        for clip in results.clips:
            self._all[clip.speaker].append(clip)
        self._clips: dict[str, list[Clip]] = {}
        self._heard: dict[str, Heard] = {}
        for speaker, clips in self._all.items():
            if labelled := [c for c in clips if c.status in ("accepted", "spare") or c.reason == "contested"]:
                vectors = survey.vectors(speaker)
                self._clips[speaker] = labelled
                self._heard[speaker] = Heard(
                    np.array([vectors[c.clip] for c in labelled]), [c.session for c in labelled]
                )

    def findings(self) -> list[Finding]:
        found = [*self.wrong_speakers(), *self._same_people(), *self._same_occasions(), *self._duplicates()]
        return sorted(found, key=lambda finding: -(finding.score or 0))

    @cached_property
    def same_people(self) -> dict[tuple[str, str], float]:
        """The pairs of speakers that sound like one person, and that nobody has said are two."""
        pairs = same_people(self._heard, self._survey.thresholds)
        return {pair: cosine for pair, cosine in pairs.items() if frozenset(pair) not in self._survey.ledger.sameness}

    def wrong_speakers(self) -> Iterator[Finding]:
        for misfit in misfits(self._heard, self._survey.thresholds):
            clips = [self._clips[misfit.speaker][index] for index in misfit.clips]
            whole, first = misfit.whole_session and len(clips) > 1, clips[0]
            if not (clips := [clip for clip in clips if not clip.judged]):
                continue
            what = f"all of session {first.session}" if whole else f"{first.source} at {first.start:.1f} s"
            if not whole and self._survey.ledger.recordings[first.recording].imported:
                what = first.source
            target = f"{misfit.speaker}/{first.session if whole else first.clip}"
            yield Finding(
                kind="wrong-speaker",
                detail=f"{what} does not sound like the rest of {misfit.speaker} (cosine {misfit.own:.2f}), but like "
                + (misfit.like or "nobody in the corpus"),
                fix=f"listen, then `voxcorpus reject {target}` or `voxcorpus accept {target}`",
                speakers=(misfit.speaker,),
                sessions=(first.session,),
                clips=tuple(clip.clip for clip in clips),
                score=round(min(0.5 + misfit.doubt, 1), 3),
            )

    def _same_people(self) -> Iterator[Finding]:
        for (a, b), cosine in self.same_people.items():
            yield Finding(
                kind="same-person",
                detail=f"{a} and {b} sound like one person (cosine {cosine:.2f})",
                fix=f"listen, then `voxcorpus speaker join {a} {b}` or `voxcorpus speaker split {a} {b}`",
                speakers=(a, b),
                score=round(cosine, 3),
            )

    def _same_occasions(self) -> Iterator[Finding]:
        for recordings, cues in same_occasions(self._survey):
            a, b = (self._survey.sessions.of[recording] for recording in recordings)
            yield Finding(
                kind="same-occasion",
                detail=f"{' and '.join(map(self._name, recordings))} look like one event: {', '.join(cues)}",
                fix=f"they stay in one split until `voxcorpus session split {a} {b}`, or `session join`",
                speakers=self._survey.speakers_in(*recordings),
                sessions=(a, b),
                score=round(min(0.2 + 0.1 * len(cues), 0.5), 3),
            )

    def _duplicates(self) -> Iterator[Finding]:
        sessions, by_recording = self._survey.sessions, defaultdict(list)
        for clips in self._all.values():
            for clip in clips:
                by_recording[clip.recording].append(clip)
        for a, b in sorted(sessions.copies.pairs):
            matches = sessions.copies.shared[b][a]
            sides = ((a, [match.there for match in matches]), (b, [match.here for match in matches]))
            clips = [c for r, spans in sides for c in by_recording[r] if 3 * c.span.shared(spans) >= c.span.length]
            files = ", ".join(dict.fromkeys(clip.source for clip in clips[:2] + clips[-2:]))
            seconds = sum(match.here.seconds for match in matches)
            joined = sessions.of[a] == sessions.of[b]
            yield Finding(
                kind="duplicate",
                detail=f"{self._name(a)} and {self._name(b)} hold the same {seconds:.0f} s of audio"
                + (f" ({files})" if any(self._survey.ledger.recordings[r].imported for r in (a, b)) else ""),
                fix=f"none is needed: it counts once, and they are {'one session' if joined else 'kept in one split'}",
                speakers=self._survey.speakers_in(a, b),
                sessions=tuple(dict.fromkeys((sessions.of[a], sessions.of[b]))),
                clips=tuple(dict.fromkeys(clip.clip for clip in clips)),
                score=0.1,
            )
        for speaker, clips in self._all.items():
            for recording in dict.fromkeys(clip.recording for clip in clips if clip.reason == "contested"):
                contested = [
                    clip for clip in by_recording[recording] if (clip.speaker, clip.reason) == (speaker, "contested")
                ]
                target = f"{speaker}/{contested[0].session if len(contested) > 1 else contested[0].clip}"
                yield Finding(
                    kind="duplicate",
                    detail=f"{len(contested)} of {speaker}'s clips in {self._name(recording)} are another's too",
                    fix=f"they are pending for both; `voxcorpus reject {target}` if it is not {speaker}",
                    speakers=(speaker,),
                    sessions=(contested[0].session,),
                    clips=tuple(clip.clip for clip in contested),
                    score=0.5,
                )

    def _name(self, recording: str) -> str:
        origin = self._survey.ledger.recordings[recording]
        return origin.imported.session if origin.imported else origin.source
