"""How the commands' time and memory grow: at a tenth of VoxCeleb-PT's size, at that size, and at ten times it.

The corpora are synthetic. Each speaker has five interviews with a host, whose pieces and vectors are made up, over
silence. A clip is half a second, so that the files fit on a laptop: `scale` has the times with real audio.
"""

import argparse
import hashlib
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

import voxcorpus
from annotations.samples import unit
from benchmarks.report import table
from benchmarks.speed import VOXCORPUS, timed
from corpus.audio import new_flac
from corpus.computed import Computed
from corpus.outputs import refresh
from corpus.review.desk import Desk
from corpus.review.profiles import overview
from corpus.review.questions import queue
from corpus.store import Store
from schemas.decisions import Confirmation, OccasionEdit, SpeakerEdit
from schemas.intake import Appearance, Recording, recording_id
from schemas.span import RATE, Span
from schemas.speech import Piece, Quality

SIZES = (5, 51, 510)  # speakers
SESSIONS, CLIPS, HOSTS_PIECES = 5, 105, 40
PIECES = [
    Piece(
        span=Span(n * RATE, n * RATE + RATE // 2),
        voice=1 + (n >= CLIPS),
        quality=Quality(0, 0, 0, 8000),
        text="some words",
    )
    for n in range(CLIPS + HOSTS_PIECES)
]


class MadeUp(Computed):
    def _analyse(self, ledger, recording, labels):
        person = np.random.default_rng(int(ledger.recordings[recording].title.split()[0])).normal(size=192)
        rng = np.random.default_rng(list(recording.encode()))
        centres = np.array([person + 0.4 * rng.normal(size=192), rng.normal(size=192)])
        vectors = centres[[piece.voice - 1 for piece in PIECES]] + 0.5 * rng.normal(size=(len(PIECES), 192))
        return PIECES, unit(vectors.astype(np.float32))


def made_up(root, speakers):
    if (store := Store(root)).exists():
        return root
    voxcorpus.init(root, preset="open", clip_min_s=0.5)
    decisions, intake = [], []
    for number in range(speakers):
        key = f"s{number}"
        decisions.append(SpeakerEdit(speaker=key, changes={"name": key, "gender": "fm"[number % 2], "born": "1970"}))
        for session in range(SESSIONS):
            samples = np.zeros(len(PIECES) * RATE, np.int16)
            samples[::RATE], samples[1::RATE] = number * SESSIONS + session, np.arange(len(PIECES))
            with new_flac(root / "audio.flac") as file:
                file.write(samples)
            name = recording_id(sha256 := hashlib.sha256(samples.tobytes()).hexdigest())
            link, title = f"https://example.test/{name}", f"{number} {name}"
            recording = Recording(id=name, sha256=sha256, samples=len(samples), source=link, title=title)
            store.add_recording(recording, root / "audio.flac")
            intake.append(Appearance(speaker=key, recording=name, source=link, key=name))
            decisions.append(OccasionEdit(recording=name, changes={"recorded": str(2010 + session)}))
        decisions.append(Confirmation(speaker=key, recording=name, spans=(PIECES[0].span,), same=True))
    store.decide(decisions)
    store.take_in(intake)
    with patch("annotations.fingerprints.fingerprint", lambda _: np.zeros((2, 0), np.uint32)):
        refresh(MadeUp(store))
    return root


def commands(corpus, scratch):
    """Each with its name. Those that only read come first."""
    one, two, *_ = voxcorpus.sessions("s1", corpus=corpus)
    clip, own, release = voxcorpus.clips("s1", corpus=corpus)[0], ["--corpus", corpus], scratch / "release"
    for words in ("list speakers", "list sessions", "list clips", "stats", "audit", "validate"):
        yield words, own
    yield "stats --plot", [scratch / "stats.png", *own]
    yield "audit --sample", [100, "--out", scratch / "sample", *own]
    yield "decisions export", ["s1", "--out", scratch / "labels", *own]
    yield "submit", ["s1", "--out", scratch / "s1.zip", *own]
    yield "collect", ["s1", one.sources[0], *own]
    yield "release", ["1", "--out", release, *own]
    yield "verify", [release]
    yield "diff", [release, release]
    yield "export", [release, "--format", "kaldi", "--out", scratch / "kaldi"]
    for task in ("identification", "verification"):
        yield f"evaluate {task}", [release, "--cache", scratch / "cache", *own]
    yield "reject", [clip.clip, *own]
    yield "edit clip", [clip.clip, "--text", "other words", *own]
    yield "confirm", ["s1", clip.voice, *own]
    yield "edit speaker", ["s1", "--born", "1971", *own]
    yield "session join", [one.session, two.session, *own]
    yield "speaker join", ["s3", "s4", *own]
    yield "forget", ["s2", "--yes", *own]


def pages(corpus):
    """What the server does, without the browser."""
    desk = Desk(Store(corpus))
    for name, work in {"starting `serve`": queue, "its overview": overview, "its queue": queue}.items():
        start = time.perf_counter()
        work(desk.view())
        yield name, f"{time.perf_counter() - start:.2f}"


def measure(corpus):
    with TemporaryDirectory(dir=corpus.parent) as scratch:
        copy = shutil.copytree(corpus, Path(scratch, "corpus"), copy_function=link_or_copy)
        for name, arguments in commands(copy, Path(scratch)):
            seconds, megabytes = timed(VOXCORPUS, *name.split(), *arguments)
            yield f"`{name}`", f"{seconds:.1f}, {megabytes:,}"
        yield from pages(copy)


def link_or_copy(source, target):
    """Files are replaced and never changed, so a copy may share them."""
    Path(target).hardlink_to(source) if not source.endswith(".lock") else shutil.copy(source, target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, help="keep the corpora here")
    parser.add_argument("--speakers", type=int, nargs="+", default=SIZES)
    options, rows = parser.parse_args(), {}
    with TemporaryDirectory() as temporary:
        for size in options.speakers:
            for name, cell in measure(made_up((options.work or Path(temporary)).absolute() / str(size), size)):
                rows.setdefault(name, {"command": name})[f"{size * SESSIONS * CLIPS:,} clips"] = cell
                print(size, name, cell, file=sys.stderr)
    table(list(rows.values()))
