"""Whole commands, start-up included, beside sherpa-onnx on the same hour of Opus/WebM. Run it on an idle machine."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from scipy.signal import resample_poly

import voxcorpus
from annotations.samples import cores
from benchmarks import speech
from benchmarks.interviews import Interview, converse, jingle, sittings, up_to
from benchmarks.report import table
from schemas.span import RATE

VOXCORPUS = Path(sys.executable).with_name("voxcorpus")
GUEST = "1088"
PREFECT = """
from flows.server import prefect_server
with prefect_server():
    from flows.steps import job
    job("nothing")(lambda: None)()
"""


def hour(folder):
    """One guest and three hosts. There is not an hour of any of them, so the speech comes round at other speeds."""
    path, reference = folder / "hour.webm", folder / "reference.wav"
    if not path.exists():
        folder.mkdir(exist_ok=True)
        rng = np.random.default_rng(0)
        people = {person.id: sittings(person, 1)[0] for person in speech.people("librispeech", "test")}
        sample, *guest = people.pop(GUEST)
        hosts = {key: people[key] for key in list(people)[:3]}
        whole = Interview()
        for percent in (100, 103, 97, 106, 94):
            for number, (host, own) in enumerate(hosts.items()):
                parts = {host: up_to(own, 200), GUEST: up_to(guest[number::3], 160)}
                faster = {voice: [resample_poly(x, 100, percent) for x in lot] for voice, lot in parts.items()}
                whole += jingle("test", rng) + converse(faster, rng)
        mono = Interview(whole.samples[: 3600 * RATE]).save(folder / "hour.wav")
        subprocess.run(
            ["ffmpeg", "-v", "error", "-i", mono, "-ac", "2", "-ar", "48000", "-b:a", "128k", path], check=True
        )
        Interview(sample).save(reference)
    return path, reference


def timed(*command, statuses=(0,)):
    """Seconds, and the most megabytes that the process and its children held at once."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while True:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
                status = process.wait(0.05)
                break
            except (psutil.TimeoutExpired, psutil.NoSuchProcess):
                continue
    assert status in statuses, command
    return time.perf_counter() - start, peak // 10**6


def main(folder, arguments):
    audio, reference = hour(folder)
    rows = []

    def row(name, hours, *command):
        seconds, megabytes = timed(*command)
        rows.append({"command": name, "seconds": f"{seconds:.2f}", "MB": megabytes})
        rows[-1] |= {"x real time": hours * 3600 / seconds} if hours else {}

    def collect(name, hours, source, *options):
        corpus = Path(scratch, name)
        voxcorpus.init(corpus, quota_min_minutes=0, quota_max_minutes=0)
        row(name, hours, VOXCORPUS, "collect", GUEST, source, "--reference", reference, "--corpus", corpus, *options)
        rows[-1]["clips"] = len(voxcorpus.clips(status="accepted", corpus=corpus))
        return corpus

    with TemporaryDirectory() as scratch:
        timed(VOXCORPUS, "diarize", reference, "--out", scratch)  # the models' faster copies are made once a machine
        corpus = collect("collect", 1, audio)
        row("collect, again", 0, VOXCORPUS, "collect", GUEST, audio, "--corpus", corpus)
        collect("collect --embedder builtin", 1, audio, "--embedder", "builtin")
        row("diarize", 1, VOXCORPUS, "diarize", audio, "--out", scratch)
        if not arguments.no_peer:
            row("sherpa-onnx", 1, sys.executable, "-m", "benchmarks.sherpa", scratch, audio)
            for each in rows:
                each |= (
                    {"x sherpa-onnx": each["x real time"] / rows[-1]["x real time"]} if "x real time" in each else {}
                )
        if arguments.ten_hours:
            long = Path(scratch, "ten.webm")
            subprocess.run(["ffmpeg", "-v", "error", "-stream_loop", "9", "-i", audio, "-c", "copy", long], check=True)
            corpus = collect("collect, 10 hours", 10, long)
        row("--help", 0, VOXCORPUS, "--help")
        row("Prefect, and an empty flow", 0, sys.executable, "-c", PREFECT)
        row(f"list clips ({len(voxcorpus.clips(corpus=corpus))})", 0, VOXCORPUS, "list", "clips", "--corpus", corpus)
        row("demo", 0, VOXCORPUS, "demo", Path(scratch, "demo"))
    table(rows)
    print(f"{cores()} of {os.cpu_count()} cores")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ten-hours", action="store_true", help="also the hour ten times over, for memory")
    parser.add_argument("--no-peer", action="store_true", help="leave out sherpa-onnx, which takes ten minutes")
    parser.add_argument("--work", type=Path, help="keep the hour of audio here")
    with TemporaryDirectory() as temporary:
        parsed = parser.parse_args()
        main(parsed.work or Path(temporary), parsed)
