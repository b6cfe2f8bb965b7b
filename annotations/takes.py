"""A reading in a quiet room: where its speech is, whether it is usable, and the conditions that it shows."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import soxr

from annotations import quality
from annotations.samples import Floats, decibels, runs
from schemas.span import RATE, Span, support, to_samples
from schemas.study import Conditions

HOP = RATE // 100
QUIETEST_DB = -55  # speech is louder than this, against full scale
LEAST_RISE_DB = 10  # and than what lies between it, by this much
VOWEL_S = 0.1  # and stays so for this long, which the click of a key does not
SHORTEST_S = 0.15  # of a phrase
PAUSE_S = 0.3  # a shorter one never parts two prompts
MARGIN_S = 0.25  # of the room stays on each side of a reading
FULL_SCALE = 0.99
MOST_CLIPPED_S = 0.0005  # one peak may touch the limit
COPY_CORRELATION = 0.7  # MP3 at 24 kbit/s keeps 0.76 or more; a word at a speed 0.6% higher has at most 0.62

_MOST_MEASURED = 40  # takes of a session, for the bandwidth


def levels_db(samples: Floats, hop: int = HOP) -> Floats:
    return decibels(samples[: len(samples) // hop * hop].reshape(-1, hop).var(axis=1))


def fault_of(samples: Floats, rate: int = RATE) -> Literal["silence", "clipping"] | None:
    """Why a take should be read again. Clipping is best seen at the rate at which it happened."""
    if (np.abs(samples) >= FULL_SCALE).sum() > MOST_CLIPPED_S * rate:
        return "clipping"
    levels = levels_db(samples, rate // 100)
    if not len(live := levels[levels > -95]):  # a microphone that is starting up gives zeros, which are no noise floor
        return "silence"
    loud = levels > max(QUIETEST_DB, float(np.percentile(live, 5)) + LEAST_RISE_DB)
    longest_s = max((end - start for start, end in runs(loud)), default=0) / 100
    return "silence" if longest_s < VOWEL_S else None


def phrases(samples: Floats) -> list[Span]:
    """The sounds between pauses."""
    if not len(levels := levels_db(samples)):
        return []
    floor, loud = np.percentile(levels, [10, 95])
    sounding = levels > min(max(loud - 33, floor + 8), loud - 10)
    spans = support((Span(a * HOP, b * HOP) for a, b in runs(sounding) if b - a > 2), bridge=to_samples(PAUSE_S))
    return [span for span in spans if span.seconds >= SHORTEST_S]


def trimmed(samples: Floats, rate: int) -> Floats:
    spans = phrases(soxr.resample(samples, rate, RATE)) or [Span(0, len(samples))]
    return samples[
        max(round((spans[0].start / RATE - MARGIN_S) * rate), 0) : round((spans[-1].end / RATE + MARGIN_S) * rate)
    ]


def is_copy(a: Floats, b: Floats) -> bool:
    """Whether they hold one waveform, even at another level or encoded again. Two readings never do."""
    from scipy.signal import correlate

    a, b = (each[1:] - 0.7 * each[:-1] for each in (a, b))  # so that hum and the lowest harmonic count for less
    return bool(np.abs(correlate(a, b, method="fft")).max() >= COPY_CORRELATION * np.linalg.norm(a) * np.linalg.norm(b))


def conditions_of(takes: Sequence[Floats]) -> Conditions:
    """Medians over the takes, so that one cough changes nothing."""
    takes = [np.resize(take, max(len(take), RATE // 2)) for take in takes]
    levels = [levels_db(take) for take in takes]
    active = [own[own > np.percentile(own, 95) - 16] for own in levels]  # the margin of ITU-T P.56
    longest = sorted(takes, key=len)[-_MOST_MEASURED:]
    return Conditions(
        level_db=round(float(np.median([10 * np.log10(np.mean(10 ** (own / 10))) for own in active])), 1),
        noise_db=round(float(np.median([np.percentile(own, 5) for own in levels])), 1),
        bandwidth_hz=int(np.median([quality.measure(take, np.zeros(1, np.float32)).bandwidth_hz for take in longest])),
    )
