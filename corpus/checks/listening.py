"""What the vectors say against the labels: clips that are somebody else's, and one person under two ids."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from annotations.samples import Floats, Mask, unit
from schemas.thresholds import Thresholds

# Set on the tuning half of benchmarks/audit.py.
BEATEN_BY = 0.1  # another speaker must fit this much better than a clip's own
FULL_SESSION = 3  # clips; the centre of fewer is too noisy to be held to more than one clip is


class Heard(NamedTuple):
    """One speaker's clips."""

    vectors: Floats
    sessions: list[str]


class Misfit(NamedTuple):
    speaker: str
    clips: list[int]
    whole_session: bool
    own: float  # the cosine with the speaker's other speech
    like: str | None  # the speaker who fits better, if one does
    doubt: float  # by how much it fails


def same_people(heard: Mapping[str, Heard], thresholds: Thresholds) -> dict[tuple[str, str], float]:
    """With the cosine of their centres."""
    names, centres = list(heard), _centres(heard)
    cosines = np.triu(centres @ centres.T, 1)
    return {(names[a], names[b]): float(cosines[a, b]) for a, b in np.argwhere(cosines >= thresholds.same_person)}


def misfits(heard: Mapping[str, Heard], thresholds: Thresholds) -> Iterator[Misfit]:
    names, centres = list(heard), _centres(heard)
    for number, (speaker, own) in enumerate(heard.items()):
        others = np.flatnonzero(centres @ centres[number] < thresholds.same_person)
        judge = _Judge(speaker, [names[other] for other in others], centres[others])
        sessions = np.unique(own.sessions, return_inverse=True)[1]
        trusted = np.ones(len(sessions), bool)
        # One at a time, since a wrong session also makes the right ones look less like the rest.
        while len(np.unique(sessions[trusted])) > 1 and (
            found := _worst_session(own.vectors, sessions, trusted, judge, thresholds)
        ):
            trusted[found.clips] = False
            yield found
        yield from _clips(own.vectors, sessions, trusted, judge, thresholds)


class _Judge(NamedTuple):
    speaker: str
    names: list[str]
    centres: Floats

    def misfit(self, vector: Floats, own: float, at_least: float, clips: list[int], whole: bool) -> Misfit | None:
        cosines = self.centres @ vector
        beaten = float(cosines.max(initial=-1)) - own - BEATEN_BY
        like = self.names[cosines.argmax()] if beaten > 0 and cosines.max() >= at_least else None
        doubt = max(at_least - own, beaten)
        return Misfit(self.speaker, clips, whole, own, like, doubt) if doubt > 0 else None


def _worst_session(
    vectors: Floats, sessions: np.ndarray, trusted: Mask, judge: _Judge, thresholds: Thresholds
) -> Misfit | None:
    members = [np.flatnonzero(sessions == session) for session in np.unique(sessions[trusted])]
    centres = unit(np.array([vectors[clips].sum(axis=0) for clips in members]))
    weighted = centres * np.array([[min(len(clips), FULL_SESSION)] for clips in members], np.float32)
    fits = (centres * unit(weighted.sum(axis=0) - weighted)).sum(axis=1).tolist()
    found = [
        judge.misfit(
            centre, fit, thresholds.maybe if len(clips) >= FULL_SESSION else thresholds.outsider, clips.tolist(), True
        )
        for centre, fit, clips in zip(centres, fits, members, strict=True)
    ]
    # Of two that disagree and are nobody else's, the smaller is the likelier to be wrong.
    return max(
        filter(None, found), key=lambda m: (bool(m.like), m.doubt if len(members) > 2 else -len(m.clips)), default=None
    )


def _clips(
    vectors: Floats, sessions: np.ndarray, trusted: Mask, judge: _Judge, thresholds: Thresholds
) -> Iterator[Misfit]:
    """Each against the speaker's other clips, or against the rest of its session, which shares its microphone."""
    if trusted.sum() < 2:
        return
    sums = np.array([vectors[trusted & (sessions == session)].sum(axis=0) for session in range(sessions.max() + 1)])
    fits = np.maximum(*((vectors * unit(rest - vectors)).sum(axis=1) for rest in (sums.sum(axis=0), sums[sessions])))
    rivals = (vectors @ judge.centres.T).max(axis=1, initial=-1)
    for clip in np.flatnonzero(trusted & (fits < np.maximum(thresholds.outsider, rivals - BEATEN_BY))).tolist():
        if found := judge.misfit(vectors[clip], float(fits[clip]), thresholds.outsider, [clip], False):
            yield found


def _centres(heard: Mapping[str, Heard]) -> Floats:
    return unit(
        np.array([own.vectors.sum(axis=0) for own in heard.values()], np.float32).reshape(
            len(heard), -1 if heard else 0
        )
    )
