"""Clustering the pieces of one recording into voices."""

import numpy as np

from annotations.samples import Floats, Ints, Mask, unit
from schemas.thresholds import Thresholds

NO_VOICE = -1
MOST_CLUSTERED = 2500  # at once, since memory grows with the square; the others join the nearest voice

# Two people who sound alike still take turns. Where the halves of a voice are nearly alike, it takes the segmentation
# model to hear those turns as well.
FEWEST_TURNS = 4
ALIKE_HALVES = 0.85
FEWEST_HEARD_TURNS = 6
HEARD_TURNS_SHARE = 0.6


def cluster(vectors: Floats, long: Mask, after_change: Mask, thresholds: Thresholds) -> Ints:
    """A voice for each piece, or `NO_VOICE`. Only `long` pieces are sure enough to found a voice.

    `after_change` marks the pieces before which the segmentation model heard a change of voice.
    """
    voices = np.full(len(vectors), NO_VOICE)
    while len(left := np.flatnonzero(long & (voices == NO_VOICE))):
        chosen = left[:: -(-len(left) // MOST_CLUSTERED)]
        voices[chosen] = voices.max() + 1 + _agglomerate(vectors[chosen], thresholds.cluster)
        rest = np.setdiff1d(left, chosen)
        voices[rest] = nearest(vectors[rest], centres(vectors, voices), thresholds.clip)
    voices = _merge(vectors, voices, thresholds.merge)
    for voice in range(voices.max(initial=NO_VOICE) + 1):
        voices[_second_person(vectors, voices, voice, after_change, thresholds.halves)] = voices.max() + 1
    # A short piece's vector is noisier, so it is held to less.
    voices[~long] = nearest(vectors[~long], centres(vectors, voices), thresholds.cluster * 0.75)
    return voices


def centres(vectors: Floats, voices: Ints) -> Floats:
    """The unit mean of each voice, by its number."""
    sums = np.zeros((voices.max(initial=NO_VOICE) + 1, vectors.shape[1]), np.float32)
    np.add.at(sums, voices[voices != NO_VOICE], vectors[voices != NO_VOICE])
    return unit(sums)


def nearest(vectors: Floats, among: Floats, at_least: float) -> Ints:
    if not len(among):
        return np.full(len(vectors), NO_VOICE)
    cosines = vectors @ among.T
    return np.where(cosines.max(axis=1) >= at_least, cosines.argmax(axis=1), NO_VOICE)


def halves(vectors: Floats) -> tuple[Mask, float]:
    """The two most different groups that these fall into, and how alike they are."""
    centred = vectors - vectors.mean(axis=0)
    if len(vectors) < vectors.shape[1]:  # the first principal component, from the smaller of two matrices
        side = np.linalg.eigh(centred @ centred.T)[1][:, -1] > 0
    else:
        side = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 0
    for _ in range(3):
        side = vectors @ (unit(vectors[side].sum(axis=0)) - unit(vectors[~side].sum(axis=0))) > 0
    return side, _likeness(vectors[side], vectors[~side]) if min(side.sum(), (~side).sum()) > 1 else 1


def _agglomerate(vectors: Floats, cosine: float) -> Ints:
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(vectors) == 1:
        return np.zeros(1, np.int64)
    labels: Ints = fcluster(linkage(vectors, "average", "cosine").clip(0), 1 - cosine, "distance") - 1
    return labels


def _merge(vectors: Floats, voices: Ints, cosine: float) -> Ints:
    while len(means := centres(vectors, voices)) > 1:
        cosines = np.triu(means @ means.T, 1)
        kept, gone = np.unravel_index(cosines.argmax(), cosines.shape)
        if cosines[kept, gone] < cosine:
            break
        voices = np.where(voices == gone, kept, voices)
        voices = voices - (voices > gone)
    return voices


def _second_person(vectors: Floats, voices: Ints, voice: int, after_change: Mask, unlike: float) -> Ints:
    """The pieces of half of this voice, if its two halves take turns as two people would."""
    members = np.flatnonzero(voices == voice)
    nobody = members[:0]
    if len(members) <= FEWEST_HEARD_TURNS:
        return nobody
    side, likeness = halves(vectors[members])
    in_a_row = np.diff(np.cumsum(voices != NO_VOICE)[members]) == 1
    heard = np.diff(np.cumsum(after_change)[members]) > 0
    turns = in_a_row & (side[1:] != side[:-1])
    stays = in_a_row & ~turns
    if turns.sum() < FEWEST_TURNS or not stays.any():
        return nobody
    audible = heard[turns].mean() >= max(HEARD_TURNS_SHARE, 2 * heard[stays].mean())
    limit = ALIKE_HALVES if audible and turns.sum() >= FEWEST_HEARD_TURNS else unlike
    return members[side] if likeness < limit else nobody


def _likeness(first: Floats, second: Floats) -> float:
    """The cosine that two groups' centres would have with endless clips: few clips alone set centres apart."""
    within = [
        (half.sum(axis=0) @ half.sum(axis=0) - len(half)) / (len(half) * (len(half) - 1)) for half in (first, second)
    ]
    return float(first.mean(axis=0) @ second.mean(axis=0) / np.sqrt(max(within[0] * within[1], 1e-6)))
