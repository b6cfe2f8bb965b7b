"""A release in the layouts of other toolkits. All but Hugging Face's point at the release's own audio."""

import gzip
import json
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from corpus.atomic import new_folder
from corpus.releases.reader import Release
from corpus.statistics import by_speaker
from corpus.tables import to_csv
from schemas.errors import InvalidValue
from schemas.release import SPLITS, TIMES, Row
from schemas.span import RATE, to_samples
from schemas.speech import Turn


def export(release: Release, layout: str, out: Path) -> None:
    if (
        writer := _WRITERS.get({"hf": "huggingface", "audiofolder": "huggingface"}.get(layout.lower(), layout.lower()))
    ) is None:
        raise InvalidValue(f"format: {layout!r} is not one of {', '.join(_WRITERS)}")
    release.refuse_within(out)
    if writer is not _rttm:
        release.require_audio()
    with new_folder(out) as draft:
        for split in SPLITS:
            if rows := [row for row in release.rows if row.split == split]:
                writer(release, sorted(rows, key=utterance_id), draft / split)


def utterance_id(row: Row) -> str:
    """Kaldi needs utterances to sort as their speakers do, and `+` sorts before all that an id can hold."""
    return row.name.removesuffix(".wav").replace("/", "+")


def _kaldi(release: Release, rows: list[Row], folder: Path) -> None:
    speakers = by_speaker(row if row.speaker else row.but(speaker=utterance_id(row)) for row in rows)
    files: dict[str, dict[str, object]] = {
        "wav.scp": {utterance_id(row): release.audio(row) for row in rows},
        "utt2spk": {utterance_id(row): speaker for speaker, own in speakers.items() for row in own},
        "spk2utt": {speaker: " ".join(map(utterance_id, own)) for speaker, own in speakers.items()},
        "utt2dur": {utterance_id(row): row.duration for row in rows},
    }
    # Kaldi takes each of these only if it covers everything, and knows two genders.
    if any(row.text for row in rows):
        files["text"] = {utterance_id(row): " ".join(row.text.split()) for row in rows}
    if all(row.gender in ("f", "m") for row in rows):
        files["spk2gender"] = {speaker: own[0].gender for speaker, own in speakers.items()}
    if all(row.session for row in rows):
        files["utt2session"] = {utterance_id(row): row.session for row in rows}
    for name, pairs in files.items():
        _write(folder / name, "".join(f"{key} {pairs[key]}\n" for key in sorted(pairs)))


def _lhotse(release: Release, rows: list[Row], place: Path) -> None:
    recordings = [
        {
            "id": utterance_id(row),
            "sources": [{"type": "file", "channels": [0], "source": str(release.audio(row))}],
            "sampling_rate": RATE,
            "num_samples": to_samples(row.duration),
            "duration": row.duration,
        }
        for row in rows
    ]
    supervisions = [
        {"id": utterance_id(row), "recording_id": utterance_id(row), "start": 0, "channel": 0}
        | row.model_dump(include={"duration", "text", "language", "speaker", "gender"}, exclude_defaults=True)
        | {"custom": row.model_dump(include={"session", "age", *TIMES}, exclude_none=True)}
        for row in rows
    ]
    for name, records in (("recordings", recordings), ("supervisions", supervisions)):
        place.with_name(f"{name}_{place.name}.jsonl.gz").write_bytes(
            gzip.compress(_json_lines(records).encode(), mtime=0)
        )


def _huggingface(release: Release, rows: list[Row], folder: Path) -> None:
    folder = folder.with_name("validation") if folder.name == "val" else folder
    folder.mkdir()
    # Numbered, since the loader takes any file with `test` or `dev` in its name for that split.
    names = [f"{number:07d}.wav" for number in range(len(rows))]
    for row, name in zip(rows, names, strict=True):
        shutil.copyfile(release.audio(row), folder / name)
    # It guesses each split's types apart, and refuses a split in which one column is all null: hence "" and -1.
    records = (
        {"file_name": name, "id": utterance_id(row)}
        | {
            key: "" if value is None else value
            for key, value in row.model_dump(exclude={"path", "split", "date", *TIMES}).items()
        }
        | {"age": -1 if row.age is None else row.age}
        | (
            {"visit": row.visit or -1, "days": -1 if row.days is None else row.days, "prompt": row.prompt or ""}
            if release.manifest.is_timed
            else {}
        )
        for row, name in zip(rows, names, strict=True)
    )
    _write(folder / "metadata.jsonl", _json_lines(records))


def _speechbrain(release: Release, rows: list[Row], place: Path) -> None:
    records = [
        {"ID": utterance_id(row), "duration": row.duration, "wav": str(release.audio(row))}
        | {"start": 0, "stop": to_samples(row.duration), "spk_id": row.speaker}
        | {"wrd": re.sub(r"\$(?=[\w.])", "$ ", row.text)}  # it takes `$5` for a variable
        for row in rows
    ]
    _write(place.with_suffix(".csv"), to_csv(records, list(records[0])))


def _rttm(release: Release, rows: list[Row], place: Path) -> None:
    """Where in its source each clip is. `provenance/sources.csv` says which source each recording is."""
    from annotations.labels import rttm

    turns = defaultdict(list)
    for row in rows:
        if row.speaker:
            turns[release.extracts[row.path].recording].append(Turn(release.extracts[row.path].span, row.speaker))
    _write(place.with_suffix(".rttm"), "".join(rttm(key, sorted(own)) for key, own in sorted(turns.items())))


def _json_lines(records: Iterable[object]) -> str:
    return "".join(f"{json.dumps(record)}\n" for record in records)


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())


_WRITERS: dict[str, Callable[[Release, list[Row], Path], None]] = {
    "kaldi": _kaldi,
    "lhotse": _lhotse,
    "huggingface": _huggingface,
    "speechbrain": _speechbrain,
    "rttm": _rttm,
}
