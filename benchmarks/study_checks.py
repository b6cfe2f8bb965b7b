"""The warnings of `study add`, on real speech: how often each is raised by chance, and how often when it should be.

Voices are from Common Voice, whose volunteers' devices and rooms do change. Conditions are those of one LibriSpeech
chapter, of which a second half is changed in a known way and held against the first.
"""

import argparse
from collections import Counter

import numpy as np
import soxr

from annotations.embedders import embed_whole, load_embedder
from annotations.samples import on_all_cores
from annotations.takes import conditions_of
from benchmarks import speech
from benchmarks.report import table
from corpus.study.conditions import Held, departures
from corpus.study.voices import Heard, doubt_about
from schemas.config import Models
from schemas.span import RATE

FEWEST_CLIPS = 4


def voices(half):
    embedder, limits, sessions, tally = load_embedder("campplus"), Models().cosines(), [], Counter()
    for person in speech.people("commonvoice-sessions", half):
        for paths in (paths for paths in person.sessions if len(paths) >= FEWEST_CLIPS):
            clips = [speech.utterance(path) for path in paths]
            vectors = np.array(on_all_cores(lambda clip: embed_whole(embedder, clip), clips))
            sessions.append(Heard.of(person.id, vectors, [len(clip) / RATE for clip in clips]))
    for new in sessions:
        rest = [other for other in sessions if other is not new]
        strangers = [other for other in rest if other.speaker != new.speaker]
        cases = [("the participant", new, rest)] * (len(strangers) < len(rest))
        for name in {other.speaker for other in strangers}:
            cases += [("another participant", new._replace(speaker=name), rest)] * (len(strangers) < len(rest))
            cases += [("a stranger", new._replace(speaker=name), strangers)]
        for case, heard, known in cases:
            tally.update({(case, "sessions"): 1, (case, "warned"): bool(doubt_about(heard, known, limits))})
    cases = dict.fromkeys(case for case, _ in tally)
    table([{"who reads": case, **{key: tally[case, key] for key in ("sessions", "warned")}} for case in cases])


def conditions(half):
    rng, tally = np.random.default_rng(0), Counter()
    changes = {
        "none": (None, lambda take, _: take),
        "10 dB quieter": ("level", lambda take, _: take * 10**-0.5),
        "noise 10 dB up": ("noise-floor", lambda take, db: take + rng.normal(0, 3 * 10 ** (db / 20), len(take))),
        "through 8 kHz": ("bandwidth", lambda take, _: soxr.resample(soxr.resample(take, RATE, 8000), 8000, RATE)),
    }
    for person in speech.people("librispeech", half):
        for paths in (paths for paths in person.sessions if len(paths) >= 2 * FEWEST_CLIPS):
            takes = [speech.read(path) for path in paths]
            first = Held("", 1, "", None, None, None, conditions_of(takes[: len(takes) // 2]))
            for name, (kind, change) in changes.items():
                later = [
                    change(take, first.conditions.noise_db).astype(np.float32) for take in takes[len(takes) // 2 :]
                ]
                second = first._replace(number=2, conditions=conditions_of(later))
                kinds = {finding.kind for finding in departures(second, [first, second])}
                tally.update({(name, "sessions"): 1, (name, "warned"): kind in kinds if kind else bool(kinds)})
    table([{"change": name, **{key: int(tally[name, key]) for key in ("sessions", "warned")}} for name in changes])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=("tune", "test"), default="test")
    voices(half := parser.parse_args().half)
    conditions(half)
