"""Taking in a participant's session: one clip a prompt, whatever its length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from filelock import FileLock

from annotations.samples import Floats
from annotations.takes import fault_of, is_copy
from corpus.audio import StoredAudio
from corpus.computed import Computed
from corpus.edits import occasion_edits
from corpus.imports.importer import Importer
from corpus.ledger import Ledger
from corpus.outputs import refresh
from corpus.sources import speaker_from
from corpus.store import Store
from corpus.study.conditions import departures, sessions_held
from corpus.study.matching import Matcher, Take, files_in
from corpus.study.participants import check_consent
from corpus.study.plan import read_study, recorded_visits, visits
from corpus.study.prompts import prompts_of
from corpus.study.voices import Heard, doubt_about
from corpus.survey import clip_id
from corpus.watcher import Watcher
from schemas.decisions import Occasion, Verdict
from schemas.errors import InvalidValue, Refused
from schemas.findings import Finding
from schemas.imports import Listing, ReadyClip
from schemas.results import Clip
from schemas.span import RATE, Span
from schemas.study import Added, Sitting

# A take is compared sample by sample with the nearest clips of all, and with their own readings that are as long.
NEAREST = 2
AS_LONG = RATE // 5
_MOST_NAMED = 12


def add_session(
    store: Store,
    name: str,
    sources: Sequence[Path],
    number: int | None,
    sitting: Sitting,
    watcher: Watcher,
    *,
    replace: bool = False,
    live: bool = False,
) -> Added:
    """With no `number`, it is the session whose window is nearest. What was recorded `live` cannot be a copy."""
    with FileLock(store.computed / "adding.lock"):  # not the store's, which the importer's threads take
        return _Adder(store, name, number, sitting, watcher).add(files_in(sources), replace=replace, live=live)


class _Adder:
    def __init__(self, store: Store, name: str, number: int | None, sitting: Sitting, watcher: Watcher) -> None:
        self._store, self._sitting, self._watcher, self._computed = store, sitting, watcher, Computed(store, watcher)
        self._ledger = ledger = Ledger(store)
        plan = visits(read_study(store), speaker := ledger.find_speaker(name))
        if not speaker.joined:
            raise Refused(f"{speaker.name} has not joined the study: voxcorpus study join {speaker.id}")
        check_consent(speaker, sitting.date)
        if number is not None and not 1 <= number <= len(plan):
            raise InvalidValue(f"session: the plan has sessions 1 to {len(plan)}, and no {number}")
        nearest = min(plan, key=lambda visit: max(visit.earliest - sitting.date, sitting.date - visit.latest))
        self._speaker, self._visit = speaker, plan[number - 1] if number else nearest
        self._session = f"{speaker.id}-s{self._visit.number:02d}"
        self._script = prompts_of(store).script(self._visit.number)
        self._recordings = recorded_visits(ledger).get((speaker.id, self._visit.number), [])
        self._clips = (store.stored_results() or refresh(self._computed)).clips
        self._findings: list[Finding] = []

    def add(self, files: list[Path], *, replace: bool, live: bool) -> Added:
        key, accepted = self._speaker.id, [clip for clip in self._clips if clip.status == "accepted" and clip.prompt]
        matcher = Matcher(self._script, self._store, sorted(accepted, key=lambda clip: clip.speaker == key))
        with self._watcher.job("Matching the takes to the prompts"):
            takes = matcher.takes(files)
        self._findings += matcher.findings
        held = {c.prompt: c for c in self._clips if c.recording in self._recordings and c.status != "rejected"}
        with self._watcher.job("Listening to the voice") as advance:
            ends = np.cumsum([0, *(len(take.samples) for take in takes)]).tolist()
            audio, spans = np.concatenate([take.samples for take in takes]), [Span(*pair) for pair in pairwise(ends)]
            vectors = self._computed.analyser.embed(audio, spans, advance)
            known = self._vectors()
        if live:  # a finish that was cut short leaves takes that are in already, and must not replace themselves
            kept = [n for n, take in enumerate(takes) if not self._is_stored(take, held.get(take.prompt.id))]
        else:
            kept = list(self._originals(takes, vectors, known, held))
        takes, vectors = [takes[number] for number in kept], vectors[kept]
        if (again := [take.prompt.id for take in takes if take.prompt.id in held]) and not replace:
            raise Refused(
                f"{self._speaker.name}'s session {self._visit.number} has {_some(again)} already, so nothing was "
                "added. If this is another session, name it with --session; --replace puts the new readings first."
            )
        if takes:
            self._check_dates(bool(held.keys() - again))
            self._store_takes(takes, self._is_other_voice(takes, vectors, known, accepted), [held[p] for p in again])
        return self._report(takes)

    def _vectors(self) -> dict[str, Floats]:
        """By the id of each clip that was read in the study."""
        found: dict[str, Floats] = {}
        for key in {clip.recording for clip in self._clips if clip.prompt}:
            pieces, vectors = self._computed.ready_cut(self._ledger.recordings[key])
            found |= {clip_id(key, piece.span): vector for piece, vector in zip(pieces, vectors, strict=True)}
        return found

    def _originals(
        self, takes: list[Take], vectors: Floats, known: dict[str, Floats], held: dict[str | None, Clip]
    ) -> Iterator[int]:
        """Reading a text again is no duplicate, so only the very same waveform is."""
        clips = [clip for clip in self._clips if clip.prompt and clip.status != "rejected"]
        table = np.array([known[clip.clip] for clip in clips], np.float32).reshape(len(clips), vectors.shape[1])
        copies, own = defaultdict(list), defaultdict[str | None, list[Clip]](list)
        for clip in clips:
            own[clip.prompt] += [clip] * (clip.speaker == self._speaker.id)
        for number, (take, cosines) in enumerate(zip(takes, vectors @ table.T, strict=True)):
            as_long = (c for c in own[take.prompt.id] if abs(c.span.length - len(take.samples)) < AS_LONG)
            for clip in (*as_long, *(clips[near] for near in np.argsort(-cosines)[:NEAREST])):
                if self._is_copy(take, clip):
                    if held.get(take.prompt.id) is not clip:  # or else it is only the same command again
                        copies[clip.session].append(take.prompt.id)
                    break
            else:
                yield number
        for session, prompts in copies.items():
            fix = f"give this session's own files; or if they are wrong there, first `voxcorpus reject {session}`"
            self._note("copy", f"{_some(prompts)}: left out, as the very audio that {session} has", fix)

    def _is_copy(self, take: Take, clip: Clip) -> bool:
        return is_copy(take.samples, StoredAudio(self._store.audio(clip.recording))[slice(*clip.span)])

    def _is_stored(self, take: Take, clip: Clip | None) -> bool:
        return bool(clip and clip.span.length == len(take.samples) and self._is_copy(take, clip))

    def _is_other_voice(self, takes: list[Take], vectors: Floats, known: dict[str, Floats], clips: list[Clip]) -> bool:
        sessions = defaultdict(list)
        for clip in clips:
            sessions[clip.speaker, clip.session].append(clip)
        others = (
            Heard.of(speaker, np.array([known[clip.clip] for clip in own]), [clip.duration for clip in own])
            for (speaker, _), own in sessions.items()
        )
        new = Heard.of(self._speaker.id, vectors, [len(take.samples) / RATE for take in takes])
        if doubt := doubt_about(new, others, self._computed.config.models.cosines()):
            self._note("wrong-speaker", f"{doubt}, so its clips are pending", self._listen(self._session))
        return bool(doubt)

    def _check_dates(self, some_stay: bool) -> None:
        day, visit = self._sitting.date, self._visit
        if some_stay and (before := self._ledger.occasion(self._recordings[0]).recorded) != day.isoformat():
            fix = "read it all again in one sitting, with --replace, if the days between matter"
            self._note("two-sittings", f"the rest of the session is of {before}, which stays its date", fix)
        elif not visit.earliest <= day <= visit.latest:
            fix = "none is needed if that is the day: the analysis goes by the real dates"
            self._note("outside-window", f"{day} is outside the window, {visit.earliest} to {visit.latest}", fix)

    def _store_takes(self, takes: list[Take], other_voice: bool, replaced: list[Clip]) -> None:
        store, key, sitting = self._store, self._speaker.id, self._sitting
        earlier = sorted(sessions_held(self._ledger), key=lambda held: held.speaker == key)
        said = {"recorded": sitting.date.isoformat()} | {
            field: getattr(sitting, field) or (getattr(earlier[-1], field) if earlier else None)
            for field in ("equipment", "room")
        }
        occasion = Occasion.checked(**said, style="read", language=self._ledger.config.language)
        clips = [
            ReadyClip(take.path, speaker_from(key, {}), self._session, False, occasion, None, take.span)._replace(
                text=take.prompt.text,
                prompt=take.prompt.id,
                visit=self._visit.number,
                doubt="unsure-voice" if other_voice else None if take.sure else "unsure-prompt",
            )
            for take in takes
        ]
        listing = Listing("study", takes[0].path.parent, clips)
        importer = Importer(store, self._computed.config, listing, self._watcher, self._computed)
        batches = importer.batches()
        # Before the new ones come in, so that no kill can leave a prompt with two clips.
        retaken = {"accept": False, "reason": "retaken", "speaker": key}
        store.decide([Verdict.checked(recording=clip.recording, span=clip.span, **retaken) for clip in replaced])
        if len(replaced) == sum(c.recording in self._recordings and c.status != "rejected" for c in self._clips):
            store.decide(occasion_edits(self._recordings, [], said))
        with self._watcher.job("Storing the session") as advance:
            for batch in batches:
                importer.take_in(batch, advance)
        if (report := importer.finish()).clips < len(takes):
            fix = "`voxcorpus accept` takes back a clip that was rejected"
            self._note("known", f"{len(takes) - report.clips} takes were rejected or forgotten here before", fix)

    def _report(self, takes: list[Take]) -> Added:
        ledger, key, number = Ledger(self._store), self._speaker.id, self._visit.number
        recordings = recorded_visits(ledger).get((key, number), [])
        results = self._store.stored_results() or refresh(Computed(self._store, self._watcher))
        clips = [clip for clip in results.clips if clip.recording in recordings and clip.status != "rejected"]
        if missing := [prompt.id for prompt in self._script if prompt.id not in {clip.prompt for clip in clips}]:
            self._note(
                "skipped", f"there is no reading of {_some(missing)}", "add each as <prompt>.wav, or on the page"
            )
        if unsure := [clip for clip in clips if clip.reason == "unsure-prompt"]:
            detail = f"{_some([clip.prompt or '' for clip in unsure])}: pending, since it may be another prompt"
            self._note("unsure-prompt", detail, self._listen("CLIP"), unsure)
        if clipped := [take.prompt.id for take in takes if fault_of(take.samples) == "clipping"]:
            self._note("clipping", f"{_some(clipped)}: clipped", "lower the gain, and read it again")
        sessions = sessions_held(ledger)
        held = next((each for each in sessions if (each.speaker, each.number) == (key, number)), None)
        return Added(
            corpus=self._store.root,
            speaker=key,
            session=self._session,
            number=number,
            date=self._sitting.date,
            clips=sum(clip.recording not in self._recordings for clip in clips),
            missing=tuple(missing),
            conditions=held.conditions if held else None,
            findings=(*self._findings, *(departures(held, sessions) if held else ())),
        )

    def _listen(self, target: str) -> str:
        return f"listen in `voxcorpus serve`; or `voxcorpus accept {target}` or `voxcorpus reject {target}`"

    def _note(self, kind: str, detail: str, fix: str, clips: Sequence[Clip] = ()) -> None:
        about = {"speakers": (self._speaker.id,), "sessions": (self._session,), "clips": [clip.clip for clip in clips]}
        self._findings.append(Finding.checked(kind=kind, detail=f"{self._session}: {detail}", fix=fix, **about))


def _some(prompts: Sequence[str]) -> str:
    more = len(prompts) - _MOST_NAMED
    return ", ".join(prompts[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
