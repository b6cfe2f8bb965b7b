"""Keeping other people's links out of this machine and its network.

A name can resolve to anything, and a page can redirect anywhere, so it is each connection that is checked.
"""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from ipaddress import IPv6Address, ip_address
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

from schemas.errors import DownloadFailed

_guarding: ContextVar["Perimeter | None"] = ContextVar("guarding", default=None)


class OutOfBounds(DownloadFailed):
    """A link was not followed, which says nothing of whether its video is there."""


class _Breach(BaseException):
    """Not an `Exception`, which yt-dlp would swallow or try again."""


class Perimeter:
    """A private address may be reached only if a link that the user gave leads straight to it."""

    def __init__(self) -> None:
        self._trusted: set[str] = set()
        self._proxies = {
            (address, urlsplit(url).port or 80)
            for url in (each if "://" in each else f"//{each}" for key, each in getproxies().items() if key != "no")
            for address in _addresses(url)
        }

    def trust(self, url: str) -> None:
        self._trusted |= _addresses(url)

    @contextmanager
    def guard(self) -> Iterator[None]:
        """For what this thread does meanwhile."""
        _install_hook()
        token = _guarding.set(self)
        try:
            yield
        except _Breach as breach:
            raise OutOfBounds(f"it leads to {breach}. If you trust it, add --allow-private") from None
        finally:
            _guarding.reset(token)

    def check_link(self, url: str) -> None:
        """For a request whose connection a proxy or a C library makes."""
        for address in _addresses(url):
            self._check_address(address)

    def check_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.connect" and isinstance(place := arguments[1], tuple) and place[:2] not in self._proxies:
            self._check_address(place[0])
        elif event == "subprocess.Popen" and _is_ffmpeg(*arguments[:2]) and "://" in str(arguments[1]):
            raise _Breach("a stream that only ffmpeg can fetch, and ffmpeg would follow its links anywhere")

    def _check_address(self, text: str) -> None:
        address = ip_address(text)
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        if not address.is_global and text not in self._trusted:
            raise _Breach(f"{text}, a private address")


def _is_ffmpeg(program: object, command: object) -> bool:
    """Windows names no program, and gives the command as one line."""
    return "ffmpeg" in str(program or command).lower()


def _addresses(url: str) -> set[str]:
    try:
        host = urlsplit(url).hostname
        return {str(found[4][0]) for found in socket.getaddrinfo(host, None)} if host else set()
    except (OSError, ValueError):
        return set()


@cache
def _install_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if perimeter := _guarding.get():
            perimeter.check_event(event, arguments)

    sys.addaudithook(hook)
