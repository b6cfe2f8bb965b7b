"""The steps of making a release, for a flow to put in order. The same corpus gives the same bytes."""

import shutil
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

import numpy as np

from annotations.fingerprints import within
from annotations.hashes import sha256_of
from annotations.models import SEGMENTATION
from annotations.samples import in_lots
from corpus.atomic import new_folder, refuse_existing
from corpus.checks.sample import label_accuracy
from corpus.checks.validation import validate
from corpus.computed import Computed
from corpus.ledger import Ledger
from corpus.outputs import refresh
from corpus.releases import protocols, trials
from corpus.releases.croissant import croissant
from corpus.releases.datasheet import datasheet
from corpus.releases.history import read_history, write_history
from corpus.releases.reader import CHECKSUMS, CREDITS, EXTRACTS, FINGERPRINTS, MANIFEST, Person, lines_of
from corpus.releases.selection import Selection
from corpus.releases.sittings import narrowband, sittings
from corpus.sources import is_link, public_name, was_fetched
from corpus.statistics import by_speaker
from corpus.store import Store
from corpus.study.plan import is_study
from corpus.survey import Survey
from corpus.watcher import Watcher
from schemas.errors import InvalidValue, Refused
from schemas.release import SPLITS, TIMES, Credit, Edition, Extract, Manifest, ReleaseReport, Row, Sitting

_MOST_SHOWN = 20


class Publisher:
    def __init__(self, store: Store, edition: Edition, out: Path, key: Path | None, watcher: Watcher) -> None:
        self.store, self._edition, self._out, self._watcher = store, edition, out.absolute(), watcher
        self._key = (key or self._out.with_name(f"{self._out.name}-key")).absolute() if edition.closed_test else None
        if edition.closed_test and edition.links_only:
            raise InvalidValue("Links say who is speaking, so a release with hidden test labels must have its audio.")
        if edition.links_only and is_study(Ledger(store)):
            raise InvalidValue("A study's takes have no links, and any others would name its participants.")
        if self._key and self._key.resolve().is_relative_to(self._out.resolve()):
            raise InvalidValue(f"key: {self._key} is inside the release, which would give the labels away")
        for folder in filter(None, (self._out, self._key)):
            refuse_existing(folder)

    def check(self) -> None:
        """Brings the clips up to date, which includes the search for duplicates, and refuses what does not validate."""
        findings = validate(self.store.root, self._watcher) if self.store.stored_results() else None
        if findings is None or not (self.store.computed / "written.json").exists():
            refresh(Computed(self.store, self._watcher))
            findings = validate(self.store.root, self._watcher)
        if faults := [str(finding) for finding in findings if finding.blocks_release]:
            more = [f"`voxcorpus validate` lists all {len(faults)}."] * (len(faults) > _MOST_SHOWN)
            raise Refused(
                "\n".join(["The corpus does not validate, so nothing is released:", *faults[:_MOST_SHOWN], *more])
            )

    def select(self) -> Selection:
        computed = Computed(self.store, self._watcher)
        results = self.store.stored_results() or refresh(computed)
        return Selection(Survey(Ledger(self.store), computed), results, read_history(self.store), self._edition)

    def write(self, selection: Selection) -> ReleaseReport:
        """The corpus remembers the release just before it appears, so that no kill can free a path that is out."""
        with ExitStack() as stack:
            key = stack.enter_context(new_folder(self._key)) if self._key else None
            files = _Files(stack.enter_context(new_folder(self._out)))
            self._write_audio(selection, files)
            with self._watcher.job("Writing the lists"):
                manifest = _write_lists(selection, files)
                if key:
                    hidden = [row for row in selection.rows if selection.is_hidden(row)]
                    _Files(key).write("test.csv", _table(selection, hidden))
                    _Files(key).write(
                        "test-speakers.txt", trials.speaker_trials(_split(selection.rows, "train"), hidden)
                    )
            files.write(CHECKSUMS, [f"{digest}  {name}\n" for name, digest in sorted(files.hashes.items())])
            history, checksum = selection.history, files.hashes[CHECKSUMS]
            if history.versions.get(manifest.version, checksum) != checksum:
                raise Refused(f"Version {manifest.version} is out already, and this would differ. Name a new version.")
            write_history(self.store, history.but(versions=history.versions | {manifest.version: checksum}))
        rows = {split: _split(selection.rows, split) for split in SPLITS}
        return ReleaseReport(
            folder=self._out,
            key=self._key,
            checksum=checksum,
            manifest=manifest,
            clips={split: len(own) for split, own in rows.items()},
            hours={split: round(sum(row.duration for row in own) / 3600, 4) for split, own in rows.items()},
            left_out=tuple(selection.left_out),
            moved=tuple(selection.moved),
            notes=tuple(_notes(selection, manifest)),
        )

    def _write_audio(self, selection: Selection, files: "_Files") -> None:
        if self._edition.links_only:
            spans = defaultdict(list)
            for extract in selection.extracts:
                spans[extract.recording].append(extract.span)
            (files.root / FINGERPRINTS).mkdir(parents=True)
            for recording, own in spans.items():
                np.save(
                    files.root / (name := f"{FINGERPRINTS}/{recording}.npy"),
                    within(selection.survey.computed.fingerprint(recording), own),
                )
                files.hashes[name] = sha256_of(files.root / name)
            return
        for folder in {row.path.rpartition("/")[0] for row in selection.rows}:
            (files.root / folder).mkdir(parents=True, exist_ok=True)

        def copy(index: int) -> None:
            path = selection.rows[index].path
            shutil.copyfile(f"{self.store.root}/{selection.clips[index].path}", f"{files.root}/{path}")
            if selection.is_timed:
                files.write(path.replace("wav", "wav8k", 1), narrowband(files.root / path))

        with self._watcher.job("Copying the clips") as advance:
            in_lots(copy, range(len(selection.rows)), advance)
        files.hashes |= {extract.path: extract.sha256 for extract in selection.extracts}


class _Files:
    """Writes files, and keeps the hash of each file."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.hashes: dict[str, str] = {}

    def write(self, name: str, text: bytes | str | Iterable[str]) -> None:
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(text, bytes):
            path.write_bytes(text)
        else:
            with path.open("w", encoding="utf-8", newline="") as file:
                file.writelines([text] if isinstance(text, str) else text)
        self.hashes[name] = sha256_of(path)


def _write_lists(selection: Selection, files: _Files) -> Manifest:
    seed, alike = selection.edition.seed, selection.alike
    rows = [
        Row(path=r.path, duration=r.duration, split=r.split) if selection.is_hidden(r) else r for r in selection.rows
    ]
    files.write("all.csv", lines_of(rows, Row, without=() if selection.is_timed else TIMES))
    if selection.is_timed:
        files.write("sessions.csv", lines_of(sittings(selection), Sitting))
    for split in SPLITS:
        files.write(f"{split}.csv", _table(selection, _split(rows, split)))

    train = _split(rows, "train")
    for split in ("val", "test"):
        files.write(f"trials/{split}-speakers.txt", trials.speaker_trials(train, tests := _split(rows, split)))
        # A clip's pairs are half with its own speaker, which would give a hidden label away.
        for kind in ("easy", "hard") if all(row.speaker for row in tests) else ():
            files.write(
                f"trials/{split}-{kind}.txt",
                trials.pair_trials(train, tests, hard=kind == "hard", seed=seed, alike=alike),
            )
    files.write("trials/iden_split.txt", trials.identification_split(rows))

    history, shown = selection.history, [row for row in rows if row.speaker]
    keys = {row.speaker or "": clip.speaker for row, clip in zip(selection.rows, selection.clips, strict=True)}
    earlier = {name: history.speakers[key] for name, key in keys.items() if key in history.speakers}
    sides = protocols.speaker_disjoint(shown, selection.units, alike, earlier, seed)
    selection.history = history.but(speakers=history.speakers | {keys[name]: side for name, side in sides.items()})
    for split in SPLITS:
        files.write(
            f"protocols/speaker-disjoint/{split}.csv",
            _table(selection, (r for r in shown if sides[r.speaker or ""] == split)),
        )
    for draw in range(1, protocols.DRAWS + 1):
        drawn = protocols.speech_trax(shown, selection.units, seed, draw)
        for split in ("train", "test"):
            files.write(f"protocols/speech-trax/{draw}/{split}.csv", _table(selection, _split(drawn, split)))

    people = [selection.pseudonyms.person(key) for _, key in sorted(keys.items())]
    credits, manifest = _credits(selection), _manifest(selection)
    files.write("speakers.csv", lines_of(people, Person))
    files.write(CREDITS, lines_of(credits, Credit))
    files.write(EXTRACTS, lines_of((e for e, r in zip(selection.extracts, rows, strict=True) if r.speaker), Extract))
    unsaid = set() if manifest.is_timed else {"layout", "pseudonymous"}  # which earlier readers would refuse
    files.write(MANIFEST, manifest.model_dump_json(indent=2, exclude=unsaid) + "\n")
    files.write("DATASHEET.md", datasheet(manifest, rows, credits))
    files.write("croissant.json", croissant(manifest, files.hashes))
    return manifest


def _credits(selection: Selection) -> list[Credit]:
    ledger, credits = selection.survey.ledger, []
    shown = {
        clip.recording: clip
        for clip, row in zip(selection.clips, selection.rows, strict=True)
        if not selection.is_hidden(row)
    }
    for key, clip in sorted(shown.items()):
        origin, occasion = ledger.recordings[key], ledger.occasion(key, clip.speaker)
        source = public_name(clip.source if is_link(clip.source) and not is_link(origin.source) else origin.source)
        fields = origin.model_dump(include={"title", "uploaded", "sha256"})
        fields |= occasion.model_dump(include={"channel", "licence", "style"})
        credits.append(
            selection.pseudonyms.credit(Credit(recording=key, session=clip.session, source=source, **fields))
        )
    return credits


def _manifest(selection: Selection) -> Manifest:
    ledger, computed = selection.survey.ledger, selection.survey.computed
    chosen, models = computed.config.models, {"voxcorpus": version("voxcorpus")}
    if not all(ledger.recordings[clip.recording].imported for clip in selection.clips):
        models["embedder"] = " ".join(dict.fromkeys((Path(chosen.embedder).name, computed.embedder_key)))
        models["segmentation"] = f"{SEGMENTATION.repository}@{SEGMENTATION.revision}"
        models["diarizer"] = Path(chosen.pipeline).name if chosen.diarizer == "pyannote" else chosen.diarizer
        models |= {"asr": Path(chosen.asr).name} if chosen.asr else {}
    speakers = by_speaker(selection.rows)
    present = {key: tuple(s for s in SPLITS if any(row.split == s for row in own)) for key, own in speakers.items()}
    doubted = {(finding.speakers[0], clip) for finding in selection.audit.wrong_speakers() for clip in finding.clips}
    return Manifest(
        **selection.edition.model_dump(),
        pseudonymous=selection.pseudonyms.apply,
        language=computed.config.language,
        rules=computed.config.rules,
        models=models,
        settings=chosen.cosines().model_dump(),
        label_accuracy=label_accuracy(ledger, {clip.speaker for clip in selection.clips}),
        doubted_clips=sum((clip.speaker, clip.clip) in doubted for clip in selection.clips),
        not_in_every_split={key: splits for key, splits in present.items() if splits != SPLITS},
    )


def _notes(selection: Selection, manifest: Manifest) -> Iterable[str]:
    if manifest.doubted_clips:
        yield f"It has {manifest.doubted_clips} clips that `voxcorpus audit` doubts, and that nobody has listened to."
    if pairs := [" and ".join(pair) for pair in selection.audit.same_people]:
        more = f", as may {len(pairs) - 1} more pairs" * (len(pairs) > 1)
        yield f"{pairs[0]} may be one person{more}; `voxcorpus audit` says how to settle that."
    if manifest.links_only and (files := [c.source for c in _credits(selection) if not was_fetched(c.source)]):
        yield f"{len(files)} sources are files and not links, such as {files[0]}: `rebuild` needs --sources for them."
    if selection.undated:
        yield f"{len(selection.undated)} sessions have no date and are left out, such as {selection.undated[0]}."
    if selection.by_date and (uploads := {row.session for row in selection.rows if row.date_origin == "upload"}):
        yield f"{len(uploads)} sessions have only an upload date, so their order and their gaps may be wrong."
    if selection.history.recordings and selection.history.by_date:
        yield "The two layouts have different splits: never train on a release of one and test on one of the other."
    if manifest.closed_test and selection.history.versions.keys() - {manifest.version}:
        yield "Any earlier version whose test labels were open gives these away."


def _split(rows: list[Row], split: str) -> list[Row]:
    return [row for row in rows if row.split == split]


def _table(selection: Selection, rows: Iterable[Row]) -> str:
    return lines_of(rows, Row, without=["split", *(() if selection.is_timed else TIMES)])
