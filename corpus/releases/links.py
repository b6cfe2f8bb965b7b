"""Whether a release's sources are still there. Nothing is downloaded."""

from collections import Counter
from threading import Event

from corpus.downloader import Downloader, Unanswered
from corpus.perimeter import OutOfBounds
from corpus.releases.reader import Release
from corpus.sources import was_fetched
from corpus.watcher import Watcher
from schemas.errors import DownloadFailed, SiteBlocked
from schemas.findings import Finding
from schemas.request import Fetching


def check_links(release: Release, fetching: Fetching, watcher: Watcher) -> list[Finding]:
    sources = (release.credits[extract.recording].source for extract in release.extracts.values())
    clips = Counter(filter(was_fetched, sources))
    downloader, findings = Downloader(fetching, Event(), own_links=False), []
    with watcher.job("Asking for each source") as advance:
        for link, count in clips.items():
            try:
                downloader.probe(link)
            except (SiteBlocked, Unanswered, OutOfBounds) as error:
                fix = "check again; the video may well be there"
                findings.append(Finding(kind="unchecked-link", detail=f"{link}: {error}", fix=fix))
            except DownloadFailed as error:
                fix = "if its owner took it down, `voxcorpus forget --source LINK` and release a new version"
                findings.append(Finding(kind="dead-link", detail=f"{link}, with {count} clips: {error}", fix=fix))
            advance(1 / len(clips))
    return findings
