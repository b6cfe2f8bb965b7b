"""From the ledger and the analyses to every speaker's voices and clips. Nothing is written here."""

from collections import defaultdict
from collections.abc import Collection
from copy import copy
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from annotations.samples import Floats, Mask, unit
from annotations.voices import halves
from corpus.attribution import FRAGMENT_SHARE, Attribution, Evidence, attribute_all
from corpus.computed import Computed
from corpus.ledger import Ledger
from corpus.quota import within_quota
from corpus.sessions import Sessions
from corpus.verdicts import corrected, overruled
from corpus.voices import Voice, voices_in
from schemas.decisions import Confirmation, Correction, Verdict
from schemas.intake import Sighting
from schemas.results import Clip
from schemas.span import RATE, Span
from schemas.speaker import Speaker, speaker_id

FEWEST_HALVED = 6  # clips
MISLABELLED_LEAD = -0.1  # a clip in a label file is doubted only if another labelled voice beats its own by this

Said = TypeVar("Said", Verdict, Correction)


class Survey:
    def __init__(self, ledger: Ledger, computed: Computed) -> None:
        self.ledger, self.computed = ledger, computed
        self.thresholds = computed.config.models.cosines()
        self.sessions = Sessions(ledger, computed)
        self._clips: dict[tuple[str, str], list[Clip]] = {}
        self._verdicts = _by_source(ledger.verdicts)
        self._corrections = _by_source(ledger.corrections)
        self._present: dict[str, set[str]] = defaultdict(set)
        for key in ledger.speakers:
            for recording in ledger.sources_of(key):
                self._present[recording].add(key)
        self.evidence = {key: self._evidence(speaker) for key, speaker in ledger.speakers.items()}

    @cached_property
    def attributions(self) -> dict[str, Attribution]:
        return attribute_all(list(self.evidence.values()), self.thresholds)

    def rejudged(self, ledger: Ledger, recordings: Collection[str]) -> "Survey":
        """The survey of a ledger that differs from this one's only in verdicts and text, on these recordings."""
        survey = copy(self)
        survey.ledger = ledger
        survey._verdicts, survey._corrections = _by_source(ledger.verdicts), _by_source(ledger.corrections)
        survey._clips = {key: clips for key, clips in self._clips.copy().items() if key[0] not in recordings}
        return survey

    def clips(self, speaker: str) -> list[Clip]:
        """In the order of their recordings, and of time."""
        clips = [
            clip.but(status="pending", reason="contested") if self._is_contested(clip) else clip
            for recording in self.ledger.sources_of(speaker)
            for clip in self._clips_in(recording, speaker)
        ]
        return within_quota(clips, self.computed.config.rules)

    def speakers_in(self, *recordings: str) -> tuple[str, ...]:
        return tuple(sorted({speaker for recording in recordings for speaker in self._present[recording]}))

    def vectors(self, speaker: str) -> dict[str, Floats]:
        """By the id of each clip."""
        return {
            clip_id(voice.recording, piece.span): vector
            for voice in self.evidence[speaker].voices
            for piece, vector in zip(voice.pieces, voice.vectors, strict=True)
        }

    def others_than(self, speaker: str, centre: Floats, same: float) -> Floats:
        """Other speakers' voices, which a clip may turn out to be; but not those that may be this voice again."""
        whose, centres = self._guests
        centres = centres.reshape(len(whose), len(centre))
        others: Floats = centres[(whose != speaker) & (centres @ centre < same)]
        return others

    def voice_meant(self, confirmation: Confirmation | Sighting, voices: list[Voice]) -> Voice | None:
        """The voice that now holds most of what somebody listened to."""
        held = {
            voice: sum(piece.span.shared(confirmation.spans) for piece in voice.pieces)
            for voice in voices
            if voice.recording == confirmation.recording
        }
        voice = max(held, key=held.__getitem__, default=None)
        return voice if voice and 2 * held[voice] > sum(held.values()) else None

    def _clips_in(self, recording: str, speaker: str) -> list[Clip]:
        if (recording, speaker) not in self._clips:
            attribution, verdicts = self.attributions[speaker], self._verdicts[recording, speaker]
            present = [voice for voice in self.evidence[speaker].voices if voice.recording == recording]
            rivals = [voice.centre for voice in present if voice not in attribution.guest and len(voice.pieces) > 1]
            found: dict[str, Clip] = {}
            whole = self.ledger.sources_of(speaker)[recording].role != "found"  # or else only the turns that joined
            for voice in present:
                theirs = whole and (voice in attribution.guest or voice in attribution.doubtful)
                if theirs or verdicts:
                    doubt = attribution.doubtful.get(voice) if theirs else "unsure-voice"
                    clips = overruled(self._judge(voice, rivals, doubt, speaker), verdicts)
                    found |= {clip.clip: clip for clip in clips if theirs or clip.judged}
            if texts := self._corrections[recording, speaker]:
                found = {key: corrected(clip, texts) for key, clip in found.items()}
            self._clips[recording, speaker] = sorted(found.values(), key=lambda clip: clip.start)
        return self._clips[recording, speaker]

    def _is_contested(self, clip: Clip) -> bool:
        """Whether another speaker has the same audio accepted, on grounds at least as good."""
        shared = self.sessions.copies.shared[clip.recording]
        if clip.status != "accepted" or not (shared or len(self._present[clip.recording]) > 1):
            return False
        span = clip.span
        matches = (
            m for found in shared.values() for m in found if m.spoken and 3 * span.shared([m.here]) > span.length
        )
        return any(
            other.status == "accepted" and other.judged >= clip.judged and 2 * there.shared([other.span]) > span.length
            for recording, there in [(clip.recording, span), *((match.other, match.place(span)) for match in matches)]
            for speaker in self._present[recording] - {clip.speaker}
            if recording == clip.recording or self.sessions.copies.are_copies(recording, clip.recording)
            for other in self._clips_in(recording, speaker)
        )

    def _judge(self, voice: Voice, rivals: list[Floats], doubt: str | None, speaker: str) -> list[Clip]:
        origin, source = (
            self.ledger.recordings[voice.recording],
            self.ledger.sources_of(speaker)[voice.recording].source,
        )
        scores = voice.vectors @ voice.centre
        sure = np.ones(len(scores), bool) if origin.imported else self._are_sure(voice, rivals, speaker)
        heard_by = "captions" if self.ledger.captions(voice.recording) else "whisper"
        language = self.computed.language(self.ledger, voice.recording)
        clips, voice_id, rounded = [], voice.id, [round(score, 3) for score in scores.tolist()]
        for index, (piece, flaw) in enumerate(zip(voice.pieces, voice.flaws, strict=True)):
            reason = flaw or doubt or (None if sure[index] else "unsure-clip")
            told: dict[str, Any]
            if origin.imported:
                cut = origin.imported.cuts[index]
                told = {"source": f"{source}/{cut.file}", "text_origin": cut.text_origin, "text_auto": cut.text_auto}
                told["prompt"], reason = cut.prompt, reason or cut.doubt
            else:
                told = {"source": source, "text_origin": heard_by if piece.text else None, "text_auto": piece.text}
            clips.append(
                Clip(
                    clip=clip_id(voice.recording, piece.span),
                    speaker=speaker,
                    session=voice.session,
                    recording=voice.recording,
                    start=piece.span.start / RATE,
                    end=piece.span.end / RATE,
                    status="rejected" if flaw else "pending" if reason else "accepted",
                    reason=reason,
                    text=piece.text,
                    text_approximate=piece.text_approximate,
                    language=language,
                    voice=voice_id,
                    score=rounded[index],
                    **told | (piece.quality._asdict() if piece.quality else {}),
                )
            )
        return clips

    def _are_sure(self, voice: Voice, rivals: list[Floats], speaker: str) -> Mask:
        """Whether each piece sounds enough like its voice, and more so than like anybody else."""
        scores = voice.vectors @ voice.centre
        leads = scores - np.max([voice.vectors @ rival for rival in rivals] or [0 * scores], axis=0)
        if voice.label:
            return np.asarray(leads > MISLABELLED_LEAD)
        # A loose voice may be two people, unless it is plainly one side of a dialogue.
        present = (other for other in self.evidence[speaker].voices if other.recording == voice.recording)
        parties = sum(other.talk_s >= FRAGMENT_SHARE * voice.talk_s for other in present)
        if voice.cohesion < self.thresholds.cohesion and parties != 2:
            return np.zeros(len(scores), bool)
        strangers = self.others_than(speaker, voice.centre, self.thresholds.link + self.thresholds.lead)
        stranger = (voice.vectors @ strangers.T).max(axis=1, initial=-1)
        sure = (scores >= np.maximum(stranger, self.thresholds.clip)) & (leads >= self.thresholds.lead)
        return np.asarray(sure & ~self._foreign_half(voice, speaker))

    def _foreign_half(self, voice: Voice, speaker: str) -> Mask:
        """Two alike people who never speak in turn are one voice. What is known from elsewhere tells them apart."""
        known = [v.centre for v in self.attributions[speaker].guest if v.recording != voice.recording]
        known += self.evidence[speaker].references
        foreign, fit = np.zeros(len(voice.pieces), bool), np.flatnonzero([flaw is None for flaw in voice.flaws])
        if not known or len(fit) < FEWEST_HALVED:
            return foreign
        side, likeness = halves(voice.vectors[fit])
        parts, limits = (fit[side], fit[~side]), self.thresholds
        fits = [float((np.array(known) @ unit(voice.vectors[part].sum(axis=0))).max()) for part in parts]
        if likeness < limits.halves and min(fits) < min(max(fits) - limits.lead, limits.link + limits.lead):
            foreign[parts[int(np.argmin(fits))]] = True
        return foreign

    @cached_property
    def _guests(self) -> tuple[np.ndarray, Floats]:
        """Every speaker's voices: whose each is, and its centre."""
        voices = [(key, voice.centre) for key, found in self.attributions.items() for voice in found.guest]
        return np.array([key for key, _ in voices], str), np.array([centre for _, centre in voices], np.float32)

    def _evidence(self, speaker: Speaker) -> Evidence:
        ledger, computed, sessions = self.ledger, self.computed, self.sessions
        sources = {key: a for key, a in ledger.sources_of(speaker.id).items() if not computed.is_foreign(ledger, key)}
        voices, labelled = [], []
        for recording in sources:
            occasion = ledger.occasion(recording, speaker.id)
            found = voices_in(
                recording,
                computed.analysis(ledger, recording, speaker.id),
                session=sessions.of[recording],
                channel=occasion.channel,
                copies={"duplicate": sessions.duplicated(recording, sources), "repeated": sessions.repeated(recording)},
                rules=computed.config.rules,
            )
            voices += found
            labelled += found if ledger.recordings[recording].imported else _labelled(found, speaker, occasion.label)

        confirmations = ledger.confirmations_of(speaker.id)
        words: dict[Voice, dict[str, bool]] = defaultdict(dict)  # each person's latest
        for confirmation in confirmations:
            if voice := self.voice_meant(confirmation, voices):
                words[voice][confirmation.who] = confirmation.same
        said = {voice: all(by.values()) if len(set(by.values())) == 1 else None for voice, by in words.items()}
        unheard = frozenset(
            recording
            for recording, appearance in sources.items()
            if appearance.role == "searched"
            and not any(each.same and each.at > appearance.at for each in confirmations)
        )
        references = [computed.reference_vector(recording) for recording in ledger.references_of(speaker.id)]
        sightings = filter(None, (ledger.sightings.get((speaker.id, recording)) for recording in sources))
        shown = {voice: each.sure for each in sightings if (voice := self.voice_meant(each, voices))}
        archived = frozenset(recording for recording, a in sources.items() if a.role in ("seen", "found"))
        return Evidence(speaker, voices, said, labelled, references, unheard, shown, archived)


def clip_id(recording: str, span: Span) -> str:
    return f"{recording}-{span.start}"


def _by_source(decisions: list[Said]) -> dict[tuple[str, str], list[Said]]:
    found = defaultdict(list)
    for decision in decisions:
        found[decision.recording, decision.speaker].append(decision)
    return found


def _labelled(voices: list[Voice], speaker: Speaker, label: str | None) -> list[Voice]:
    """The voice that a label file gives the speaker's name, or the label that they were said to have."""
    exact = [voice for voice in voices if voice.label and speaker_id(voice.label) == speaker_id(label or speaker.name)]
    partly = [voice for voice in voices if voice.label and speaker.is_called(voice.label)]
    return exact or (partly if len(partly) == 1 and not label else [])
