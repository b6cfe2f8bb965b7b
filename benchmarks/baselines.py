"""The baselines on real speech, through `import`, `release` and `evaluate`, over ten splits."""

import argparse
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import voxcorpus
from benchmarks import speech
from benchmarks.report import table
from corpus.releases.reader import Release

SPLITS = 10


def corpus_of(collection, folder):
    if not (corpus := folder / collection).exists():
        voxcorpus.import_clips(speech.SPEECH / collection, corpus=corpus)
        if collection == "commonvoice-sessions":
            voxcorpus.join_speakers(["bb10e83bdf", speech.SECOND_ID], corpus=corpus)
    return corpus


def release_of(corpus, seed):
    if not (release := corpus.with_name(f"{corpus.name}-{seed}")).exists():
        (corpus / "splits.json").unlink(missing_ok=True)  # or every release would keep the first one's splits
        voxcorpus.release("1", release, seed=seed, corpus=corpus)
    return release


def pairs(release, within, path):
    """Every target pair within a session, or every one across two, against all pairs of different speakers."""
    lines = (
        f"{int(a.speaker == b.speaker)} {a.name} {b.name}\n"
        for a, b in combinations(Release(release).rows, 2)
        if a.speaker != b.speaker or (a.session == b.session) == within
    )
    path.write_text("".join(lines))
    return path


def main(folder, arguments):
    corpus = corpus_of("commonvoice-sessions", folder)
    options = {"cache": folder / "cache"}
    found, named = defaultdict(list), []
    for seed in range(SPLITS):
        release = release_of(corpus, seed)
        for embedder in ["campplus", "builtin", "ivector", "gmm-ubm"][: 4 if seed < arguments.classic_splits else 2]:
            trials = {"trials": "val-speakers"} if arguments.val else {}
            for each in voxcorpus.evaluate(
                "verification", release, embedder=embedder, **trials | options
            ).verification.systems:
                found[embedder, each.backend, each.closed_set].append((each.eer, each.min_dcf["0.01"]))
        named.append(voxcorpus.evaluate("identification", release, **options).identification)
    table(
        [
            {"embedder": embedder, "back end": backend, "closed-set": "yes" * closed, "splits": len(figures)}
            | dict(zip(("EER %", "minDCF 0.01"), (f"{mean:.3f}" for mean in np.mean(figures, axis=0)), strict=True))
            for (embedder, backend, closed), figures in found.items()
        ]
    )
    shares = [(each.accuracy, each.per_session.accuracy, each.open_set.accuracy) for each in named]
    table(
        [dict(zip(("clips identified %", "sessions %", "open set %"), np.mean(shares, axis=0).tolist(), strict=True))]
    )
    for within in (False, True):
        trials = pairs(release, within, folder / "pairs.txt")
        eer = voxcorpus.evaluate("verification", release, trials=trials, backend="cosine", **options).verification.eer
        print(f"Pairs {'within a session' if within else 'across sessions'}: {eer:.2f}% EER")
    corpus = corpus_of("commonvoice-age", folder)
    age = voxcorpus.evaluate("age", release_of(corpus, 0), cache=folder / "cache").age
    table([{"system": name, "MAE": f"{mae:.2f}"} for name, mae in age.systems.items()])
    print(f"{age.clips} clips of {age.speakers} speakers; gender {age.gender_accuracy:.1f}% right")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--val", action="store_true", help="score the val set, as when choosing settings")
    parser.add_argument("--classic-splits", type=int, default=3, help="for GMM-UBM and i-vectors, which are slow")
    parser.add_argument("--work", type=Path, help="keep the corpora and releases here")
    with TemporaryDirectory() as scratch:
        parsed = parser.parse_args()
        main(parsed.work or Path(scratch), parsed)
