"""What running CAM++ in integers does to its vectors, on real speech. `--make` writes the clips that calibrate it."""

import argparse

import numpy as np
import soundfile

from annotations import simulation
from annotations.augmentation import in_room, mixed
from annotations.channels import middle, through_telephone
from annotations.embedders import load_embedder
from annotations.samples import on_all_cores
from annotations.speedups import CALIBRATION, CALIBRATION_CLIPS
from benchmarks import speech
from benchmarks.report import table
from corpus.baselines.metrics import Curve
from schemas.span import RATE
from voxcorpus.demonstrating import SAMPLE


def make():
    """The demo's voices as they are, and as recordings may have them: each layer's range must cover all of that."""
    rng = np.random.default_rng(0)
    shows = np.concatenate([soundfile.read(path, dtype="float32")[0] for path in sorted(SAMPLE.glob("[12]*.opus"))])
    clips = [middle(part, 2) for part in np.array_split(shows, CALIBRATION_CLIPS)]
    clips[1] = mixed(clips[1], simulation.noise(rng), 10, rng)
    clips[3] = mixed(clips[3], simulation.tune(rng), 5, rng)
    clips[5] = through_telephone(clips[5])
    clips[7] = in_room(clips[7], simulation.room(rng))
    clips[9][RATE:] = 0
    soundfile.write(CALIBRATION, np.concatenate(clips), RATE, "OPUS", format="OGG")


def measure(half):
    people, rng, rows = speech.people("commonvoice-sessions", half), np.random.default_rng(0), []
    found = [(p.id, n, path) for p in people for n, session in enumerate(p.sessions) for path in session]
    who, session, paths = map(np.array, zip(*found, strict=True))
    same = who[:, None] == who
    pairs = np.triu(~same | (session[:, None] != session), 1)
    noises, embedders = speech.noises(half), [load_embedder("campplus", exact=exact) for exact in (True, False)]
    conditions = {
        "As recorded": lambda samples: samples,
        "Noise at 10 dB": lambda samples: mixed(samples, noises[rng.integers(len(noises))], 10, rng),
        "Telephone": through_telephone,
    }
    for name, change in conditions.items():
        clips = [change(middle(speech.utterance(path), 4)).astype(np.float32) for path in paths]
        exact, rounded = (np.array(on_all_cores(embedder, clips)) for embedder in embedders)
        cosines = (exact * rounded).sum(axis=1)
        rows.append({"speech": name, "mean cosine": f"{cosines.mean():.4f}", "lowest": f"{cosines.min():.3f}"})
        for column, vectors in {"EER %, exact": exact, "in integers": rounded}.items():
            rows[-1][column] = f"{Curve((vectors @ vectors.T)[pairs], same[pairs]).eer():.2f}"
    table(rows)
    print(f"{len(paths)} clips of {len(people)} speakers; {pairs.sum():,} pairs")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["tune", "test"], default="test")
    parser.add_argument("--make", action="store_true")
    options = parser.parse_args()
    make() if options.make else measure(options.half)
