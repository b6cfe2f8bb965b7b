"""A programme's picture, through ffmpeg: a stream of grey frames, and thumbnails."""

import subprocess
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

import ffmpeg
import numpy as np

from annotations.overlays import FRAMES_PER_S, Picture
from annotations.samples import Advance
from corpus.archive.searching import Archive
from corpus.audio import LISTS_OF_OTHER_FILES
from schemas.errors import NotFound, UnreadableFile

WIDTH = 1280  # every picture is brought to this, so that sizes in pixels mean the same
THUMBNAIL = (320, 180)
_FRAMES_AHEAD = 32  # so that ffmpeg goes on decoding while a frame is read
_PLAYED = ("h264", "vp8", "vp9", "av1", "aac", "opus", "vorbis", "mp3", "flac")


def video_for_browsers(archive: Archive, recording: str) -> Path:
    """The programme's own file, if it is there and a browser would play both its picture and its sound."""
    streams = _streams(media) if (media := archive.picture(recording)) else []
    sounds = [stream.get("codec_name") for stream in streams if stream.get("codec_type") == "audio"]
    if not (media and (_picture(streams) or {}).get("codec_name") in _PLAYED and sounds and sounds[0] in _PLAYED):
        raise NotFound("This programme has no video that a browser plays.")
    return media


def has_picture(media: Path | None) -> bool:
    return bool(media and media.is_file() and _picture(_streams(media)))


def frames_of(media: Path, seconds: float, advance: Advance) -> Iterator[Picture]:
    if not (stream := _picture(_streams(media))) or not stream.get("width"):
        raise UnreadableFile("it has no picture to read names from; `voxcorpus track` takes sound alone")
    turned = any(abs(each.get("rotation", 0)) % 180 == 90 for each in stream.get("side_data_list", ()))
    shape = stream["width"] / stream["height"] if turned else stream["height"] / stream["width"]
    height = max(2 * round(WIDTH * shape / 2), 64)
    # Decoding takes longer than OCR. This rate needs no B-frames, where runs of them are short, and no smoothing.
    skipped = "bidir" if stream.get("codec_name") in ("h264", "mpeg2video", "mpeg4") else "noref"
    file = ffmpeg.input(str(media.absolute()), protocol_whitelist="file", skip_frame=skipped, skip_loop_filter="all")
    command = (
        file[str(stream["index"])]
        .filter("fps", FRAMES_PER_S, start_time=0, round="up")
        .filter("scale", WIDTH, height)
        .output("pipe:", format="rawvideo", pix_fmt="gray")
        .global_args("-nostdin", "-v", "quiet")
        .compile()
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, pipesize=1 << 20) as process, ThreadPoolExecutor(1) as pool:
        assert process.stdout
        try:
            ahead = deque(pool.submit(process.stdout.read, WIDTH * height) for _ in range(_FRAMES_AHEAD))
            while len(data := ahead.popleft().result()) == WIDTH * height:
                ahead.append(pool.submit(process.stdout.read, WIDTH * height))
                advance(1 / FRAMES_PER_S / seconds)
                yield np.frombuffer(data, np.uint8).reshape(height, WIDTH)
            if process.wait():
                raise UnreadableFile("ffmpeg could not decode its picture")
        finally:
            process.kill()


def thumbnail(archive: Archive, turn: str) -> bytes:
    """A JPEG from early in the turn; of its waveform, for radio or where the video has gone."""
    hit = archive.turn(turn)
    media, audio = archive.picture(hit.recording), archive.store.audio(hit.recording)
    return _thumbnail(media if has_picture(media) else None, audio, hit.start, min(hit.end - hit.start, 10))


@lru_cache(500)
def _thumbnail(media: Path | None, audio: Path, start: float, length: float) -> bytes:
    if media:
        frames = ffmpeg.input(str(media), protocol_whitelist="file", ss=start + length / 3).video
        if image := _jpeg(frames.filter("scale", *THUMBNAIL, force_original_aspect_ratio="decrease")):
            return image
    sound = ffmpeg.input(str(audio), ss=start, t=length).audio
    return _jpeg(sound.filter("showwavespic", s="{}x{}".format(*THUMBNAIL), colors="#56b4e9", scale="sqrt"))


def _streams(media: Path) -> list[dict[str, Any]]:
    return _probed(media, media.stat().st_mtime_ns)


@lru_cache(100)  # a browser asks for a video again at every seek
def _probed(media: Path, _changed: int) -> list[dict[str, Any]]:
    try:
        probe = ffmpeg.probe(str(media.absolute()), protocol_whitelist="file", v="error")
    except ffmpeg.Error:
        return []
    return [] if probe["format"]["format_name"] in LISTS_OF_OTHER_FILES else list(probe["streams"])


def _picture(streams: list[dict[str, Any]]) -> dict[str, Any] | None:
    """An album's cover is none."""
    return next((s for s in streams if s.get("codec_type") == "video" and not s["disposition"]["attached_pic"]), None)


def _jpeg(frames: Any) -> bytes:
    command = frames.output("pipe:", format="mjpeg", vframes=1, q=4).global_args("-nostdin", "-v", "quiet").compile()
    return subprocess.run(command, stdout=subprocess.PIPE).stdout
