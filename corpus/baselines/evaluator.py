"""The steps of evaluating a release, for a flow to put in order. Nothing is written into the release."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from annotations.hashes import sha256_of
from annotations.trained import card_of
from corpus.baselines.clipsets import ClipSet, clips_at, clips_of_release
from corpus.baselines.identification import identify
from corpus.baselines.systems import System, Trials, VectorSystem, cached, embedder_system
from corpus.baselines.vectorfiles import OwnVectors
from corpus.baselines.verification import Verifier, trials_in, untested
from corpus.checks.listening import Heard, same_people
from corpus.groups import groups_of
from corpus.releases.reader import CHECKSUMS, Release, read_lines
from corpus.statistics import by_speaker
from corpus.watcher import Watcher
from schemas.aging import Aging
from schemas.config import Models
from schemas.errors import InvalidValue, Unavailable, Unsupported
from schemas.evaluation import Age, Evaluation, Identification, Setup, Task, Verification, WordErrors
from schemas.release import Row
from schemas.robustness import Robustness
from schemas.speaker import speaker_id

if TYPE_CHECKING:
    from corpus.baselines.classic import Classic
    from corpus.errands import Elsewhere

CLASSIC = ("gmm-ubm", "ivector")
_FEWEST_CENTRED = 10  # speakers


class Evaluator:
    def __init__(self, release: Release, setup: Setup, watcher: Watcher) -> None:
        if setup.cache:
            release.refuse_within(setup.cache)
        if setup.vectors and (setup.train or setup.crop_s or setup.alaw):
            raise InvalidValue("vectors: they are used as they are, so --train, --crop and --alaw do not go with them")
        self.release, self._setup, self._watcher = release, setup, watcher
        self.clips = clips_of_release(release, setup.key)
        self._tested = "val" if release.manifest.closed_test and not setup.key else "test"
        self._found: dict[str, Any] = {}
        self._skipped: dict[str, str] = {}

    def embed(self, elsewhere: "Elsewhere") -> None:
        """Have other machines embed the clips beforehand."""
        from corpus.baselines.embedding import embed_elsewhere

        if self._setup.vectors or self._setup.embedder in CLASSIC:
            raise InvalidValue("cluster: it runs a trained embedder, and this evaluation has none")
        embed_elsewhere(self.clips, self._setup, elsewhere, self._watcher)

    def do(self, task: Task, *, in_full: bool = False) -> None:
        """As part of a report `in_full`, a task that the data cannot support is skipped; alone, it is an error."""
        try:
            self._found[task] = self._verification(in_full) if task == "verification" else getattr(self, f"_{task}")()
        except Unsupported as error:
            if not in_full:
                raise Unsupported(f"{self.release.root} cannot support {task}: {error}") from None
            self._skipped[task] = str(error)

    def result(self) -> Evaluation:
        manifest, rebuilt, setup = self.release.manifest, self.release.rebuilt, self._setup
        selector = manifest.models["embedder"].split()[0] if "embedder" in manifest.models else None
        lost, inexact = (len(rebuilt.lost_clips), len(rebuilt.inexact)) if rebuilt else (0, 0)
        notes = {
            f"Not comparable with results on the whole release: {lost} clips were lost in rebuilding it.": lost,
            f"{inexact} clips were rebuilt from audio that had been encoded again.": inexact,
            f"The clips were selected by {selector}, which flatters that model and those like it.": selector,
            "The test labels are hidden, so the val set is tested. Give --key for the test set.": self._tested == "val",
            f"Clips are cut to their middle {setup.crop_s or 0:g} s.": setup.crop_s,
            "All audio went through an 8 kHz A-law channel.": setup.alaw,
            "The embedder learnt from some of these speakers, so its figures are closed-set.": self._taught,
        }
        return Evaluation(
            name=manifest.name,
            version=manifest.version,
            checksum=sha256_of(self.release.root / CHECKSUMS),
            embedder=(setup.vectors or Path(setup.embedder)).name,
            selected_by=selector,
            comparable=not lost,
            notes=tuple(note for note, holds in notes.items() if holds),
            skipped=self._skipped,
            **self._found,
        )

    def _verification(self, in_full: bool) -> Verification:
        setup, trials, pairs = self._setup, self._trials, {}
        if not len(trials.enrol):
            raise Unsupported(f"there are no {self._tested} clips, since no speaker has two sessions")
        verifier = Verifier(self.clips, trials, self._other)
        systems = [self._system]
        if in_full and setup.classic and not setup.vectors:
            systems += [each for each in (self._classic.ivectors(), self._classic) if each.name != self._system.name]
        for kind in () if setup.trials or setup.backend else ("easy", "hard"):
            if (path := self.release.root / "trials" / f"{self._tested}-{kind}.txt").is_file() and path.stat().st_size:
                pairs[kind] = trials_in(path, self.clips, self._lost)
        return verifier.verify(systems, setup.backend, self._protocol, pairs)

    def _aging(self) -> Aging:
        from corpus.baselines.aging import aging

        return aging(self.clips, lambda: self._system, self._setup, self._watcher)

    def _robustness(self) -> Robustness:
        from corpus.baselines.robustness import robustness

        if self._setup.embedder in CLASSIC:
            raise InvalidValue(f"embedder: robustness takes a trained embedder, not {self._setup.embedder}")
        return robustness(self.clips, self._trials, self._protocol, self._setup, self._watcher)

    def _identification(self) -> Identification:
        def rows(path: Path) -> list[Row]:
            return self.release.found(read_lines(path, Row))

        folders = sorted(self.release.root.glob("protocols/speech-trax/*"))
        notes: tuple[str, ...] = ()
        if self._system.closed_set:  # which has heard some of each draw's test clips
            folders, notes = [], ("The Speech Trax draws are only for systems that are not trained on the release.",)
        draws = ((rows(folder / "train.csv"), rows(folder / "test.csv")) for folder in folders)
        val = self.clips.split("val") if self._tested == "test" else []
        found = identify(self._system, self.clips.split("train"), self.clips.split(self._tested), val, draws)
        return found.but(notes=(*notes, *(note for note in found.notes if not (notes and "Trax" in note))))

    def _age(self) -> Age:
        from corpus.baselines import age, gemaps

        rows = age.with_ages(self.clips.rows, "the release", 1 if self._setup.train else age.FEWEST_SPEAKERS)
        if not isinstance(system := self._system, VectorSystem) or system.name in CLASSIC:
            raise Unsupported(f"{system.name} is trained on the test speakers; choose another embedder")
        try:
            others, notes = gemaps.paper_systems(), []
        except Unavailable as error:
            others, notes = {}, [f"The paper's three systems did not run. {error}"]
        features = cached("gemaps", gemaps.load_gemaps, self._setup.but(corpus=None), self._watcher)

        def side(clips: ClipSet, own: list[Row]) -> age.Side:
            return age.Side(own, system.vectors(clips, own), features(clips, own) if others else None)

        train = (
            side(self._other[0], age.with_ages(self._other[1], f"leaving out the test speakers, {self._setup.train}"))
            if self._other
            else None
        )
        people = groups_of(by_speaker(rows), self._alike(self._heard(self.clips, rows)))
        return age.estimate(side(self.clips, rows), train, others, {} if train else people, notes)

    def _wer(self) -> WordErrors:
        from corpus.baselines.wer import with_references, word_errors

        rows = with_references(self.clips.rows)
        if not self._setup.asr:
            rows = [row for row in rows if row.text_auto]
            return word_errors(rows, [row.text_auto for row in rows], "the release's automatic text")
        if not rows:
            raise Unsupported("no clip has corrected text; `voxcorpus edit clip` corrects one")
        from annotations.whisper import Whisper

        whisper, heard = Whisper(self._setup.asr), []
        with self._watcher.job("Transcribing") as advance:
            for row in rows:
                heard.append(whisper.text_of(self.clips.samples(row), row.language or self.release.manifest.language))
                advance(1 / len(rows))
        return word_errors(rows, heard, f"Whisper {Path(self._setup.asr).name}")

    @property
    def _protocol(self) -> str:
        if trials := self._setup.trials:
            return f"the trials in {trials.name}"
        return f"each speaker's training clips against every {self._tested} clip"

    @cached_property
    def _taught(self) -> bool:
        return self.clips.taught(card_of(self._setup.embedder), self.clips.rows)

    @property
    def _lost(self) -> list[str]:
        return list(self.release.rebuilt.lost_clips) if self.release.rebuilt else []

    @cached_property
    def _trials(self) -> Trials:
        if not (path := self._setup.trials):
            return Trials.all_against_all(self.clips.split("train"), self.clips.split(self._tested))
        places = (path, self.release.root / path, self.release.root / "trials" / path.with_suffix(".txt"))
        return trials_in(next((place for place in places if place.is_file()), path), self.clips, self._lost)

    @cached_property
    def _classic(self) -> "Classic":
        from corpus.baselines.classic import Classic

        return Classic(self.clips, untested(self.clips.split("train"), self._trials), self._setup, self._watcher)

    @cached_property
    def _system(self) -> System:
        if self._setup.vectors:
            own = OwnVectors(self._setup.vectors)
            return VectorSystem(self._setup.vectors.name, self.clips, lambda _, rows: own(rows))
        if self._setup.embedder in CLASSIC:
            return self._classic if self._setup.embedder == "gmm-ubm" else self._classic.ivectors()
        return embedder_system(self.clips, self._setup, self._watcher)

    @cached_property
    def _other(self) -> tuple[ClipSet, list[Row]] | None:
        """The corpus to fit on, less anybody who is also in this release, by name or by voice."""
        if not self._setup.train or not isinstance(self._system, VectorSystem):
            return None
        other = clips_at(self._setup.train, self._watcher)
        names = {speaker_id(name) for name in self.clips.names.values()}
        theirs = {f"/{key}": heard for key, heard in self._heard(other, other.rows).items()}
        pairs = self._alike(self._heard(self.clips, self.clips.rows) | theirs)
        both = {b[1:] for a, b in pairs if a not in theirs and b in theirs}
        both |= {key for key, name in other.names.items() if speaker_id(name) in names}
        if not (rows := [row for row in other.rows if row.speaker and row.speaker not in both]):
            raise Unsupported(f"every speaker of {self._setup.train} is in the release too")
        return other, rows

    def _alike(self, heard: dict[str, Heard]) -> list[tuple[str, str]]:
        """Speakers who may be one person. What all have in common, such as a telephone, says nothing of that."""
        if len(heard) >= _FEWEST_CENTRED:
            common = np.mean([own.vectors.mean(axis=0) for own in heard.values()], axis=0)
            heard = {key: own._replace(vectors=own.vectors - common) for key, own in heard.items()}
        return list(same_people(heard, Models().cosines()))

    def _heard(self, clips: ClipSet, rows: list[Row]) -> dict[str, Heard]:
        rows = [row for row in rows if row.speaker]
        vectors = cast(VectorSystem, self._system).vectors(clips, rows)
        speakers = np.array([row.speaker for row in rows])
        return {key: Heard(vectors[speakers == key], []) for key in by_speaker(rows)}
