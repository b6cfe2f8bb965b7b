"""The records of a release, and what a corpus remembers of its releases."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from schemas.config import FORMAT, Rules
from schemas.decisions import Style
from schemas.intake import Sha256, TextOrigin
from schemas.record import Record
from schemas.span import Span
from schemas.speaker import Id

Split = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = ("train", "val", "test")

Version = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._+-]*$", max_length=40)]
ClipPath = Annotated[str, StringConstraints(pattern=r"^wav(/[A-Za-z0-9_][A-Za-z0-9_-]*){2,3}\.wav$")]


class Row(Record):
    """A line of `train.csv` and the like. In a closed test set only the path and the duration are filled in."""

    path: ClipPath
    speaker: Id | None = None
    session: Id | None = None
    gender: Literal["f", "m", "x"] | None = None
    age: int | None = None
    duration: float
    text: str = ""
    text_origin: TextOrigin | None = None
    text_auto: str = ""
    language: str | None = None
    date: str | None = None
    date_origin: Literal["given", "upload"] | None = None
    text_approximate: bool = False
    # Only in the sessions layout, and in a study's release.
    visit: int | None = None  # the session's place among its speaker's
    days: int | None = None  # since their first
    prompt: Id | None = None
    split: Split | None = None

    @property
    def name(self) -> str:
        """As trial lists have it: from the folder `wav`, like VoxCeleb's."""
        return self.path.removeprefix("wav/")


TIMES = ("visit", "days", "prompt")


class Sitting(Record):
    """A line of `sessions.csv`. Equipment and rooms are numbered, since what people call them may name somebody."""

    speaker: Id
    session: Id
    visit: int
    date: str | None
    date_origin: Literal["given", "upload"] | None
    days: int | None
    split: Split
    clips: int
    equipment: int | None
    room: int | None


class Extract(Record):
    """A line of `provenance/clips.csv`: where a clip is from, in samples, and the hash of its file."""

    path: ClipPath
    recording: Id
    start: int = Field(ge=0)
    end: int = Field(gt=0)
    sha256: Sha256

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


class Credit(Record):
    """A line of `provenance/sources.csv`."""

    recording: Id
    session: Id
    source: str
    title: str | None = None
    channel: str | None = None
    licence: str | None = None
    uploaded: str | None = None
    style: Style | None = None
    sha256: Sha256


class LabelAccuracy(Record):
    """The share of a random sample that people found to be the right speaker, with Wilson's 95% interval."""

    sampled: int
    right: int
    percent: float
    low: float
    high: float


class Edition(Record):
    """What a maintainer chooses for a release."""

    version: Version
    name: str = Field("voxcorpus", min_length=1)
    licence: str | None = None
    url: str | None = None
    seed: int = Field(0, ge=0)
    links_only: bool = False
    closed_test: bool = False
    layout: Literal["voxceleb", "sessions"] = "voxceleb"


class Manifest(Edition):
    """`release.json`."""

    format: int = FORMAT
    pseudonymous: bool = False
    language: str | None
    rules: Rules
    models: dict[str, str]  # that chose the clips; none did if all were imported
    settings: dict[str, float]
    label_accuracy: LabelAccuracy | None
    doubted_clips: int  # that the audit flags and nobody has listened to
    not_in_every_split: dict[Id, tuple[Split, ...]]  # speakers, with the splits that they are in

    @property
    def is_timed(self) -> bool:
        """Whether it has `sessions.csv`, the columns in `TIMES`, and its audio at 8 kHz too."""
        return self.layout == "sessions" or self.pseudonymous


class Splits(Record):
    """`splits.json`, which makes each version agree with those before it."""

    versions: dict[Version, Sha256] = Field(default_factory=dict)  # of each one's SHA256SUMS
    # The last release's, which the next has unless it is given others.
    name: str | None = None
    licence: str | None = None
    seed: int = 0
    recordings: dict[Id, Split] = Field(default_factory=dict)
    by_date: dict[Id, Split] = Field(default_factory=dict)  # the same, in the sessions layout
    speakers: dict[Id, Split] = Field(default_factory=dict)  # in the speaker-disjoint protocol
    # For each `<speaker>/<session>`, what 00001.wav and the next hold: `<recording>-<start>-<end>`, or "" if forgotten.
    paths: dict[str, tuple[str, ...]] = Field(default_factory=dict)


class Move(Record):
    session: str
    old: Split
    new: Split
    reason: str = "it turned out to be of one occasion with audio in the other split"


class ReleaseReport(Record):
    folder: Path
    key: Path | None
    checksum: Sha256  # of SHA256SUMS, which is the thing to cite
    manifest: Manifest
    clips: dict[Split, int]
    hours: dict[Split, float]
    left_out: tuple[str, ...]  # speakers whom nobody has confirmed
    moved: tuple[Move, ...]
    notes: tuple[str, ...]


class Rebuilt(Record):
    """`rebuilt.json`, which `rebuild` adds to a release that came without audio."""

    clips: int  # that were found
    lost_clips: dict[ClipPath, str]  # with the cause
    lost_trials: dict[str, int]  # by list; `lost-trials.txt` has the lines
    inexact: dict[ClipPath, Sha256]  # found, but in audio that has been encoded again


class Difference(Record):
    old: str
    new: str
    speakers_added: tuple[str, ...]
    speakers_removed: tuple[str, ...]
    sessions_added: tuple[str, ...]
    sessions_removed: tuple[str, ...]
    clips_added: tuple[str, ...]
    clips_removed: tuple[str, ...]
    changed: dict[str, tuple[str, ...]]  # the paths in which each field differs; `audio` should never be one
    moved: tuple[Move, ...]


class ForgetReport(Record):
    """What `forget` removes, and what it cannot reach."""

    what: str
    clips: int
    recordings: tuple[str, ...]
    out_of_reach: tuple[str, ...]
