"""A random sample of clips for people to check, and the label accuracy that follows from their answers."""

import hashlib
import heapq
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

from corpus.atomic import new_folder
from corpus.judging import judge_clips
from corpus.ledger import Ledger
from corpus.store import Store
from corpus.survey import clip_id
from corpus.tables import read_table, to_csv
from schemas.errors import InvalidValue
from schemas.release import LabelAccuracy
from schemas.results import Clip, Results
from schemas.speaker import speaker_id

SHEET = "sample.csv"
_ANSWERS = dict.fromkeys(("y", "yes", "1", "true", "s", "sim", "si", "oui", "ja", "verdadeiro"), True)
_ANSWERS |= dict.fromkeys(("n", "no", "0", "false", "nao", "non", "nein", "falso"), False)


def unchecked(ledger: Ledger, results: Results, size: int, by: str | None = None) -> list[Clip]:
    """The first clips, in an order that nobody chose, that nobody has checked, or else not this person."""
    confirmed = {speaker.id for speaker in results.speakers if speaker.confirmed}
    answers = [(v.who, (v.speaker, clip_id(v.recording, v.span))) for v in ledger.verdicts if v.sampled]
    drawn, done = {key for _, key in answers}, {key for who, key in answers if by in (None, who)}
    fresh = (
        clip
        for clip in results.clips
        if (key := (clip.speaker, clip.clip)) not in done and (clip.path or key in drawn) and clip.speaker in confirmed
    )
    return heapq.nsmallest(size, fresh, key=lambda clip: hashlib.sha256(clip.clip.encode()).digest())


def reference_for(clip: Clip, clips: Sequence[Clip]) -> Clip:
    """The accepted clip of its speaker to compare it with: from another session, so that only the voice is alike."""
    others = (other for other in clips if other.path and other.speaker == clip.speaker and other.clip != clip.clip)
    return max(others, key=lambda other: (other.session != clip.session, other.score), default=clip)


def write_sample(ledger: Ledger, results: Results, size: int, out: Path) -> Path:
    """No score is shown: it would sway."""
    names = {speaker.id: speaker.name for speaker in results.speakers}
    if not (drawn := unchecked(ledger, results, size)):
        raise InvalidValue("There is no accepted clip of a confirmed speaker left to check.")
    rows = []
    with new_folder(out) as draft:
        for number, clip in enumerate(drawn, 1):
            reference = reference_for(clip, results.clips)
            row = {"clip": f"{clip.speaker}/{clip.clip}", "name": names[clip.speaker], "correct": ""}
            rows.append(row | {"listen": f"{number:03d}.wav", "reference": f"{number:03d}-reference.wav"})
            for column, each in (("listen", clip), ("reference", reference)):
                shutil.copyfile(ledger.store.root / str(each.path), draft / rows[-1][column])
        (draft / SHEET).write_text(to_csv(rows, ["listen", "reference", "name", "correct", "clip"]), "utf-8-sig")
    return out / SHEET


def take_answers(store: Store, results: Results, sheet: Path) -> None:
    """Record a filled-in sheet. A clip that is not the speaker's is rejected; rows with no answer are passed over."""
    clips = {f"{clip.speaker}/{clip.clip}".lower(): clip for clip in results.clips}
    answers: dict[bool, list[Clip]] = {True: [], False: []}
    for number, cells in read_table(sheet, {"clip": "clip", "correct": "correct"}, needed=[{"clip"}, {"correct"}]):
        if "correct" in cells:
            if (answer := _ANSWERS.get(speaker_id(cells["correct"]))) is None:
                raise InvalidValue(f"{sheet}, row {number}: correct: {cells['correct']!r} is neither yes nor no")
            if (name := cells.get("clip", "").lower()) not in clips:
                raise InvalidValue(f"{sheet}, row {number}: clip: this corpus has no {name!r}")
            answers[answer].append(clips[name])
    if not any(answers.values()):
        raise InvalidValue(f"{sheet} has no answers: write yes or no in the column 'correct'")
    for answer, judged in answers.items():
        judge_clips(store, judged, None if answer else "wrong-speaker", sampled=True)


def label_accuracy(ledger: Ledger, speakers: Collection[str]) -> LabelAccuracy | None:
    """None if nobody has checked. A clip counts as right only if everybody who checked it says so."""
    latest = {
        (v.speaker, v.recording, v.span, v.who): v.accept
        for v in ledger.verdicts
        if v.sampled and v.speaker in speakers
    }
    checked, wrong = {key[:3] for key in latest}, {key[:3] for key, right in latest.items() if not right}
    if not checked:
        return None
    from scipy.stats import binomtest

    right = len(checked) - len(wrong)
    low, high = binomtest(right, len(checked)).proportion_ci(0.95, "wilson")
    percent, low, high = (round(100 * float(share), 1) for share in (right / len(checked), low, high))
    return LabelAccuracy(sampled=len(checked), right=right, percent=percent, low=low, high=high)
