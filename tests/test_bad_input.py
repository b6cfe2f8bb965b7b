"""Damaged files, oversized ones, and links that lead where they should not. Every server here is the test's own."""

import resource
import socket
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

import voxcorpus
from benchmarks.fuzz import READERS, fuzz
from corpus.perimeter import Perimeter
from schemas.errors import DownloadFailed
from tests.sample import EXCERPT, GUEST, ffmpeg
from tests.site import Site

CUE = "1\n00:00:01,000 --> 00:00:02,000\n"


@pytest.mark.parametrize("reader", READERS)
def test_damage_is_read_or_refused_and_never_crashes(reader, tmp_path):
    counts, crashes = fuzz(reader, 80, tmp_path)
    assert not crashes
    assert counts["read"] > 0
    assert counts["refused"] > 0


def sparse(name):
    with Path(name).open("wb") as file:
        file.truncate(10**10)


def far_corner(name):
    book = openpyxl.Workbook()
    book.active.append(["name", "source"])
    book.active["XFD1048576"] = "x"
    book.save(name)


def packed_zeros(name):
    with ZipFile(name, "w", ZIP_DEFLATED, compresslevel=1) as archive, archive.open("xl/workbook.xml", "w") as file:
        file.writelines([bytes(10**6)] * 210)


@pytest.mark.parametrize(
    ("arguments", "make", "message"),
    [
        (["captions", "a.vtt"], sparse, "the most for such a file is 32"),
        (["collect", "--roster", "a.csv"], sparse, "the most for such a file is 500"),
        (["collect", "--roster", "a.xlsx"], far_corner, "stray cells"),
        (["collect", "--roster", "a.xlsx"], packed_zeros, "unpacks to over"),
        (["captions", "a.json3"], '{"events":' + "[" * 10**6, "recursion"),
        (["captions", "a.srt"], CUE + "1:11." * 10**6, "a line of over"),
        (["captions", "a.srt"], CUE + "word\n" * 10**5, "beyond the limits"),
        (["captions", "a.srt"], CUE.replace("00:00:02", "99:00:02") + "word", "48 hours"),
    ],
    ids=range(8),
)
def test_what_is_beyond_a_limit_is_refused_within_a_gigabyte(command, arguments, make, message):
    make(arguments[-1]) if callable(make) else Path(arguments[-1]).write_text(make)
    done = command(*arguments, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9)))
    assert message in done.stderr


def test_a_small_file_that_lasts_for_days_is_refused(corpus):
    ffmpeg("-f", "lavfi", "-i", "aevalsrc=0.5:s=1:d=180000", "-c:a", "pcm_u8", "days.wav")
    assert "over 48 hours" in voxcorpus.collect(GUEST, "days.wav").failures[0].detail


@pytest.fixture
def inner():
    """Stands for a machine of the user's network."""
    with Site("127.0.0.2") as running:
        running.file("/secret.opus", EXCERPT.read_bytes())
        yield running


@pytest.fixture
def resolver(monkeypatch):
    """Knows two names besides addresses, and notes all that it is asked."""
    asked, real = [], socket.getaddrinfo
    names = {"videos.test": "127.0.0.1", "innocent.test": "127.0.0.2"} | {ip: ip for ip in ("127.0.0.1", "127.0.0.2")}

    def resolve(host, *more, **options):
        asked.append(host := host.decode() if isinstance(host, bytes) else host)
        if host not in names:
            raise socket.gaierror(socket.EAI_NONAME, "no such name in this test")
        return real(names[host], *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setenv("no_proxy", "*")
    return asked


def test_a_site_cannot_lead_to_a_private_address_or_a_file(corpus, site, inner, resolver):
    secret = f"{inner.url}/secret.opus"
    hops = f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{secret}\n#EXT-X-ENDLIST\n"
    links = [
        site.file("/moved.opus", secret),
        site.file("/page.html", f'<html><audio src="{secret}"></audio></html>'.encode()),
        site.file("/stream.m3u8", hops.encode()),
        site.file("/keyed.m3u8", hops.replace("#EXTINF", '#EXT-X-KEY:METHOD=SAMPLE-AES,URI="k"\n#EXTINF').encode()),
    ]
    playlist = site.playlist("p", [secret, secret.replace("127.0.0.2", "innocent.test"), EXCERPT.as_uri()])
    named = [link.replace("127.0.0.1", "videos.test") for link in links]
    report = voxcorpus.collect(GUEST, [playlist, *named], pause_s=0)
    assert [outcome.status for outcome in report.sources] == ["failed"] * 7
    assert ["--allow-private" in outcome.detail for outcome in report.sources] == [True, True, False, *[True] * 4]
    assert inner.asked == []
    assert set(resolver) == {"videos.test", "innocent.test", "127.0.0.1", "127.0.0.2"}

    assert not voxcorpus.collect(GUEST, links[0], allow_private=True).failures
    assert inner.asked


def test_a_playlist_in_a_media_file_reads_nothing(corpus, inner):
    for name, target in (("net.mp4", f"{inner.url}/secret.opus"), ("disk.mp4", EXCERPT)):
        Path(name).write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{target}\n#EXT-X-ENDLIST\n")
    assert len(voxcorpus.collect(GUEST, ["net.mp4", "disk.mp4"]).failures) == 2
    assert inner.asked == []


def test_a_name_that_changes_its_address_after_the_check_is_still_stopped(inner):
    with pytest.raises(DownloadFailed, match="private address"), Perimeter().guard(), socket.socket() as connection:
        connection.connect(("127.0.0.2", int(inner.url.rpartition(":")[2])))


def test_ffmpeg_is_stopped_as_windows_reports_its_start():
    perimeter = Perimeter()
    with pytest.raises(DownloadFailed, match="only ffmpeg"), perimeter.guard():
        perimeter.check_event("subprocess.Popen", (None, "ffmpeg.exe -i http://videos.test/a.m3u8", None, None))
