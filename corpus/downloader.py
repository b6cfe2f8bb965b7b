"""Fetching with yt-dlp, at a pace that sites put up with."""

import copy
import logging
import random
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from threading import Event
from typing import Any
from urllib.parse import urlsplit

from annotations.samples import Advance
from corpus.perimeter import Perimeter
from corpus.tracks import Captions, Info, failure
from schemas.errors import DownloadFailed, SiteBlocked, UnreadableFile
from schemas.request import Fetching

# As in yt-dlp's own `sleep` preset.
PAUSE_S = (10, 20)
CAPTIONS_PAUSE_S = 5
REQUEST_PAUSE_S = 0.75
RETRIES = 5  # its API's default is none

LONG_S = (10 * 60, 3 * 3600)  # a search prefers these: time to talk, but no day-long stream
MOST_IN_A_PLAYLIST = 10_000  # twice what YouTube allows
_SEARCH = "ytsearch"
_SEARCH_DEPTH = 4  # results looked at for each one wanted

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())
_log.propagate = False  # every failure comes back as an exception too


class Unanswered(DownloadFailed):
    """The site could not be reached or has broken down, which says nothing of whether the video is there."""


class Downloader:
    """Once a site has said that it has had enough, it is asked nothing more."""

    def __init__(self, fetching: Fetching, stop: Event, *, own_links: bool = True) -> None:
        """With `own_links`, it is the user who gives the links, but for those that it finds in playlists."""
        if fetching.cookies and not fetching.cookies.is_file():
            raise UnreadableFile(f"{fetching.cookies}: there is no such cookie file")
        self._fetching, self._stop = fetching, stop
        self._blocked: dict[tuple[str, bool], SiteBlocked] = {}  # by site, and whether for captions only
        self._last_download: dict[str, float] = {}
        self._perimeter, self._own_links = Perimeter(), own_links
        self._listed: set[str] = set()  # the links in playlists

    def probe(self, url: str) -> Info:
        """What the site says of a video or a playlist. A video's link means the video, even from within a playlist."""
        if self._own_links and url not in self._listed:
            self._perimeter.trust(url)
        with self._client(url, extract_flat="in_playlist", noplaylist=True, playlistend=MOST_IN_A_PLAYLIST) as client:
            info: Info = client.extract_info(url, download=False)
        if not url.startswith(_SEARCH):
            self._listed |= {entry.get("url") for entry in info.get("entries", ()) if entry}
        if info.get("live_status") in ("is_live", "is_upcoming", "post_live"):  # or the download would never end
            raise DownloadFailed("it is a live stream; try again once it has ended")
        return info

    def search(self, query: str) -> list[Info]:
        """The most relevant results, long ones first."""
        wanted = self._fetching.search_results
        results = self.probe(f"{_SEARCH}{wanted * _SEARCH_DEPTH}:{query}")["entries"]
        videos = [each for each in results if each.get("duration") and each.get("live_status") != "is_live"]

        def shortfall(video: Info) -> float:
            return float(max(LONG_S[0] - video["duration"], video["duration"] - LONG_S[1], 0))

        return sorted(videos, key=shortfall)[:wanted]

    def media(self, info: Info, folder: Path, advance: Advance, *, video: bool = False) -> tuple[Path, str]:
        """The downloaded file and its format's id. A download that was cut off goes on from where it stopped."""
        url, done = info["webpage_url"], 0.0

        def report(status: Info) -> None:
            nonlocal done
            size = status.get("total_bytes") or status.get("total_bytes_estimate")
            share = (status.get("downloaded_bytes") or 0) / size if size else done
            advance(max(share - done, 0))
            done = max(share, done)

        self._raise_if_blocked(url, captions=False)
        self._wait(self._last_download.get(_site(url), -1e9) + self._pause_s(url) - time.monotonic())
        choice = "bestvideo[height<=?720]+bestaudio/best" if video else "bestaudio/best"
        fixup = "detect_or_warn" if video else "never"  # which would hand a stranger's file to ffmpeg unchecked
        template = {"default": "video.%(ext)s" if video else "audio.%(ext)s"}
        try:
            with self._client(
                url, format=choice, paths={"home": str(folder)}, outtmpl=template, fixup=fixup, progress_hooks=[report]
            ) as client:
                result = client.process_ie_result(_unprocessed(info), download=True)
        finally:
            self._last_download[_site(url)] = time.monotonic()
        return Path(result["requested_downloads"][0]["filepath"]), result["format_id"]

    def captions(self, info: Info, captions: Captions, folder: Path) -> Path:
        """Apart from the audio, because yt-dlp gives up on both when captions are refused."""
        url = info["webpage_url"]
        self._raise_if_blocked(url, captions=True)
        self._wait(min(CAPTIONS_PAUSE_S, self._pause_s(url)))
        options = {
            "writeautomaticsub" if captions.automatic else "writesubtitles": True,
            "subtitleslangs": [re.escape(captions.track)],
            "subtitlesformat": "json3/vtt/srt",
            "paths": {"home": str(folder)},
            "outtmpl": {"default": "captions.%(ext)s"},
        }
        with self._client(url, for_captions=True, skip_download=True, **options) as client:
            result = client.process_ie_result(_unprocessed(info), download=True)
        return Path(result["requested_subtitles"][captions.track]["filepath"])

    @contextmanager
    def _client(self, url: str, *, for_captions: bool = False, **options: Any) -> Iterator[Any]:
        import yt_dlp

        self._raise_if_blocked(url, captions=for_captions)
        fetching, paced = self._fetching, self._pause_s(url) > 0
        backoff = dict.fromkeys(("http", "fragment", "extractor"), lambda n: 2.0**n if paced else 0)
        options = {
            "logger": _log,
            "noprogress": True,
            "color": "no_color",
            "format": "bestaudio/best/bestvideo",
            "retries": RETRIES,
            "fragment_retries": RETRIES,
            "skip_unavailable_fragments": False,  # a hole would shift all the captions after it
            "retry_sleep_functions": backoff,
            "socket_timeout": 30,
            "sleep_interval_requests": REQUEST_PAUSE_S if paced else 0,
            "cookiefile": fetching.cookies and str(fetching.cookies),
            "cookiesfrombrowser": fetching.cookies_from_browser and tuple(fetching.cookies_from_browser.split(":", 1)),
        } | options
        guarded, perimeter = not (fetching.allow_private or url.startswith(_SEARCH)), self._perimeter

        class Client(yt_dlp.YoutubeDL):  # type: ignore[misc]
            def urlopen(self, request: Any) -> Any:
                if guarded:
                    perimeter.check_link(request if isinstance(request, str) else getattr(request, "url", ""))
                return super().urlopen(request)

        try:
            with perimeter.guard() if guarded else nullcontext(), Client(options) as client:
                yield client
        except yt_dlp.utils.YoutubeDLError as cause:
            error = failure(str(cause))
            if isinstance(error, SiteBlocked):
                self._blocked[_site(url), for_captions] = error
                raise error from None
            raise _unanswered(cause, url) or error from None

    def _raise_if_blocked(self, url: str, *, captions: bool) -> None:
        if error := self._blocked.get((_site(url), False)) or self._blocked.get((_site(url), captions)):
            raise error

    def _pause_s(self, url: str) -> float:
        if self._fetching.pause_s is not None:
            return self._fetching.pause_s
        return 0 if _site(url) in ("localhost", "127.0.0.1", "::1") else random.uniform(*PAUSE_S)

    def _wait(self, seconds: float) -> None:
        if self._stop.wait(max(seconds, 0)):
            raise KeyboardInterrupt


def _unanswered(error: BaseException | None, url: str) -> Unanswered | None:
    """yt-dlp's message for it is a page of nested errors."""
    from yt_dlp.networking.exceptions import CertificateVerifyError, HTTPError, TransportError

    while error:
        if isinstance(error, HTTPError) and error.status >= 500:
            return Unanswered(f"{_site(url)} has broken down (HTTP {error.status}); try again later")
        if isinstance(error, CertificateVerifyError):
            return Unanswered(f"the certificate of {_site(url)} is not trusted ({error})")
        if isinstance(error, TransportError):
            cause = str(error).rpartition(": ")[2]
            return Unanswered(f"{_site(url)} does not answer ({cause}); check the link and your connection")
        error = error.__cause__ or error.__context__
    return None


def _site(url: str) -> str:
    host = re.sub(r"^(www|m)\.", "", urlsplit(url).hostname or "youtube.com")  # a search has no host
    return "youtube.com" if host == "youtu.be" else host


def _unprocessed(info: Info) -> Info:
    """Without the choice that yt-dlp made while probing, which may have been a dub."""
    fresh = copy.deepcopy({key: value for key, value in info.items() if not key.startswith(("requested_", "__"))})
    if "formats" in fresh:
        for key in ("url", "manifest_url", "fragments", "fragment_base_url", "protocol", "downloader_options"):
            fresh.pop(key, None)
    return fresh
