"""Decoding any media file once to 16 kHz mono FLAC, and reading exact spans of the result."""

import errno
import hashlib
import io
import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import ffmpeg
import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from annotations.samples import Advance, Floats, unwatched
from schemas.errors import Unavailable, UnreadableFile
from schemas.span import LONGEST_S, RATE, Span

Pcm = NDArray[np.int16]

_BLOCK = 10 * RATE
_TOO_LONG = f"it lasts over {LONGEST_S // 3600} hours; cut it into parts"
_SILENT_PEAK = 33  # -60 dBFS
LISTS_OF_OTHER_FILES = {"hls", "concat", "dash", "imf"}


class StoredAudio:
    """A 16 kHz mono file as `Samples`. Any thread may read from it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._length = int(soundfile.info(path).frames)
        except soundfile.LibsndfileError:
            raise UnreadableFile(f"{path} is missing or damaged. Delete it, and collect its source again.") from None

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, where: slice) -> Floats:
        return np.asarray(self.pcm(Span(*where.indices(self._length)[:2])) / np.float32(32768), np.float32)

    def pcm(self, span: Span) -> Pcm:
        samples: Pcm = soundfile.read(self._path, start=span.start, stop=span.end, dtype="int16")[0]
        return samples

    def parts(self, spans: Iterable[Span]) -> Iterator[Pcm]:
        """From one opening of the file, which takes longer than reading a clip."""
        with soundfile.SoundFile(self._path) as file:
            for span in spans:
                file.seek(span.start)
                yield file.read(span.length, "int16")


def wav_bytes(samples: Pcm) -> bytes:
    """The same samples always give the same bytes."""
    soundfile.write(file := io.BytesIO(), samples, RATE, "PCM_16", format="WAV")
    return file.getvalue()


@contextmanager
def new_flac(path: Path) -> Iterator[soundfile.SoundFile]:
    """libsndfile does not say why a write fails, nor that its last one did, so the end is read back."""
    path.write_bytes(b"")
    try:
        with soundfile.SoundFile(path, "w", RATE, 1, "PCM_16", format="FLAC", compression_level=0.3) as file:
            yield file
            frames = file.frames
        whole = not frames or len(soundfile.read(path, start=frames - 1)[0]) == 1
    except (soundfile.LibsndfileError, AssertionError):  # which is how soundfile reports a short write
        whole = False
    if not whole:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))


def hash_of_samples(path: Path, *, at_most: int) -> tuple[str, int]:
    """Of stored audio, with their number. It stops once there are more than `at_most`."""
    digest, count = hashlib.sha256(), 0
    try:
        with soundfile.SoundFile(path) as file:
            if (file.format, file.samplerate, file.channels, file.subtype) != ("FLAC", RATE, 1, "PCM_16"):
                raise UnreadableFile(f"it is {describe(file)}, not 16 kHz mono 16-bit FLAC")
            while count <= at_most and len(block := file.read(_BLOCK, "int16")):
                digest.update(block.tobytes())
                count += len(block)
    except soundfile.LibsndfileError as error:
        raise UnreadableFile(f"it is damaged ({error.error_string})") from None
    return digest.hexdigest(), count


def describe(file: soundfile.SoundFile) -> str:
    return f"{file.samplerate} Hz, {file.channels}-channel {file.subtype} {file.format}"


def read_clip(path: Path) -> Pcm:
    """All of a short file as 16 kHz mono. ffmpeg takes 0.2 s to start, so it gets only what libsndfile cannot read."""
    if not path.is_file():
        raise UnreadableFile("there is no such file")
    try:
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError:
        with TemporaryDirectory() as scratch:
            _, count = decode(path, flac := Path(scratch, "audio.flac"))
            return StoredAudio(flac).pcm(Span(0, count))
    samples = samples[:, :2] if rate == RATE else soxr.resample(samples[:, :2], rate, RATE)
    return _mono(np.rint(samples * 32768).clip(-32768, 32767).astype(np.int16))


def is_silent(samples: Pcm) -> bool:
    return int(samples.max(initial=0)) < _SILENT_PEAK


def require_ffmpeg() -> None:
    if not (shutil.which("ffmpeg") and shutil.which("ffprobe")):
        raise Unavailable(
            "ffmpeg is not installed. Run `sudo apt-get install ffmpeg`, on a Mac `brew install ffmpeg`, or on Windows "
            "`winget install ffmpeg`."
        )


def decode(media: Path, flac: Path, advance: Advance = unwatched) -> tuple[str, int]:
    """Write `media` to `flac`, a block at a time. Returns the hash of the samples, and their number."""
    media = media.absolute()  # so that no name is taken for an option or a protocol
    stream, expected_s = _audio_stream(media)
    if expected_s > LONGEST_S:
        raise UnreadableFile(_TOO_LONG)
    channels = min(stream.get("channels") or 1, 2)
    command = (
        ffmpeg.input(str(media), protocol_whitelist="file")[str(stream["index"])]
        # Audio that starts after the picture keeps its place against the captions.
        .filter("aresample", RATE, first_pts=0, **{"async": 1})
        .output("pipe:", format="s16le", ac=channels, flush_packets=0, t=LONGEST_S + 1)
        .global_args("-nostdin", "-v", "warning")
        .compile()
    )
    digest, count, peak = hashlib.sha256(), 0, 0
    with (
        TemporaryFile() as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, pipesize=1 << 20) as process,
        new_flac(flac) as output,
    ):
        while process.stdout and (data := process.stdout.read(2 * channels * _BLOCK)):
            samples = _mono(np.frombuffer(data, "<i2", len(data) // 2 // channels * channels).reshape(-1, channels))
            output.write(samples)
            digest.update(samples.tobytes())
            count, peak = count + len(samples), max(peak, int(samples.max(initial=0)))
            advance(len(samples) / RATE / expected_s if expected_s else 0)
        process.wait()
        log.seek(0)
        complaints = log.read().decode(errors="replace")

    if process.returncode:
        raise UnreadableFile(f"ffmpeg could not decode it: {_last_line(complaints)}")
    if count > LONGEST_S * RATE:
        raise UnreadableFile(_TOO_LONG)
    # ffmpeg exits happily on half a file.
    if count / RATE < expected_s - max(2, expected_s / 100) and "Estimating duration from bitrate" not in complaints:
        raise UnreadableFile(
            f"it is truncated: only {count / RATE:.0f} s of {expected_s:.0f} s are there; get it again"
        )
    if peak < _SILENT_PEAK:
        raise UnreadableFile("it is silent")
    return digest.hexdigest(), count


def _audio_stream(media: Path) -> tuple[dict[str, Any], float]:
    """The original audio track, and how long the file says that it is."""
    require_ffmpeg()
    if not media.is_file():
        raise UnreadableFile("there is no such file")
    try:
        probe = ffmpeg.probe(str(media), protocol_whitelist="file", v="error")
    except ffmpeg.Error as error:
        detail = _last_line(error.stderr.decode(errors="replace")).removeprefix(f"{media}: ")
        raise UnreadableFile(f"it is not audio or video that ffmpeg can read ({detail})") from None
    if probe["format"]["format_name"] in LISTS_OF_OTHER_FILES:
        raise UnreadableFile("it is not audio or video, but a list of other files; give those instead")
    streams = [stream for stream in probe["streams"] if stream.get("codec_type") == "audio"]
    if not streams:
        raise UnreadableFile("it has no audio track")
    stream = max(
        streams, key=lambda s: (s["disposition"]["original"], -s["disposition"]["dub"], s["disposition"]["default"])
    )
    tagged = re.fullmatch(r"(\d+):(\d+):([\d.]+)", stream.get("tags", {}).get("DURATION", ""))  # Matroska's way
    if tagged:
        return stream, int(tagged[1]) * 3600 + int(tagged[2]) * 60 + float(tagged[3])
    return stream, float(stream.get("duration") or probe["format"].get("duration") or 0)


def _mono(block: Pcm) -> Pcm:
    """The mean of the channels; or half their difference, if one is wired backwards and the mean would be silence."""
    if block.shape[1] == 1:
        return block[:, 0]
    left, right = block.astype(np.float32).T
    opposed = (left * right).sum() < -0.25 * (np.square(left).sum() + np.square(right).sum())
    mixed: Pcm = np.rint((left - right if opposed else left + right) / 2).clip(-32768, 32767).astype(np.int16)
    return mixed


def _last_line(log: str) -> str:
    return log.strip().rpartition("\n")[2]
