"""Checking a copy of a release against its checksums, and one version against another."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from annotations.hashes import sha256_of
from corpus.releases.reader import CHECKSUMS, LOST_TRIALS, REBUILT, Release
from corpus.watcher import Watcher
from schemas.errors import NotFound, UnreadableFile, VoxcorpusError
from schemas.findings import Finding
from schemas.release import Difference, Move, Row

_LINE = re.compile(r"([0-9a-f]{64}) [ *]((?:\w[\w.+-]*/)*\w[\w.+-]*)")  # which cannot name a file outside
_AGAIN = "get the release again"


def verify(root: Path, watcher: Watcher) -> list[Finding]:
    from annotations.samples import in_lots

    expected = checksums(root)
    findings: list[Finding] = []
    try:
        release = Release(root)
        findings += _leaks(release.listed)
        if rebuilt := release.rebuilt:
            expected |= {path: e.sha256 for path, e in release.extracts.items() if path not in rebuilt.lost_clips}
            expected |= rebuilt.inexact
        elif not release.manifest.links_only:
            unlisted = [row.path for row in release.listed if row.path not in expected]
            findings += [
                Finding(kind="unlisted", file=path, detail="it has no checksum", fix=_AGAIN) for path in unlisted
            ]
    except VoxcorpusError as error:
        findings.append(Finding(kind="schema", detail=str(error), fix=_AGAIN))

    def problem(name: str) -> Finding | None:
        if not os.path.isfile(path := f"{root}/{name}"):  # noqa: PTH113 (a Path for each clip is slow)
            return Finding(kind="missing", file=name, detail="it is missing", fix=_AGAIN)
        if sha256_of(path) != expected[name]:
            return Finding(kind="changed", file=name, detail="it does not have its checksum", fix=_AGAIN)
        return None

    with watcher.job("Checking the files") as advance:
        findings += filter(None, in_lots(problem, sorted(expected), advance))
    unknown = set(_files_in(root)) - expected.keys() - {CHECKSUMS, REBUILT, LOST_TRIALS}
    extra = sorted(name for name in unknown if "/." not in f"/{name}")
    return findings + [
        Finding(kind="extra", file=name, detail="it is no part of the release", fix="move it out") for name in extra
    ]


def checksums(root: Path) -> dict[str, str]:
    if not (root / CHECKSUMS).is_file():
        raise NotFound(f"{root} is no release, or not a whole one: it has no {CHECKSUMS}.")
    found = {}
    for number, line in enumerate((root / CHECKSUMS).read_text("utf-8", "replace").splitlines(), 1):
        if not (match := _LINE.fullmatch(line)):
            raise UnreadableFile(f"{root / CHECKSUMS}, line {number}: it is not a hash and a file of the release")
        found[match[2]] = match[1]
    return found


def difference(old: Release, new: Release) -> Difference:
    before, after = ({row.path: row for row in release.listed} for release in (old, new))
    hashes = [checksums(r.root) | {path: e.sha256 for path, e in r.extracts.items()} for r in (old, new)]
    changed = defaultdict(list)
    for path in sorted(before.keys() & after.keys()):
        was, now_is = vars(before[path]), vars(after[path])
        fields = [] if was == now_is else [field for field in was if was[field] != now_is[field]]
        for field in fields + ["audio"] * (hashes[0].get(path) != hashes[1].get(path)):
            changed[field].append(path)

    # By recording, since a session that is joined to another takes its name.
    now = {extract.recording: after[path].split for path, extract in new.extracts.items()}
    now |= {row.session: row.split for row in after.values() if row.session}
    moves = {
        (before[path].session, before[path].split, now.get(e.recording) or now.get(before[path].session or ""))
        for path, e in old.extracts.items()
    }
    lists: dict[str, tuple[str, ...]] = {}
    for name, field in (("speakers", "speaker"), ("sessions", "session"), ("clips", "path")):
        had, has = ({getattr(row, field) for row in rows.values()} - {None} for rows in (before, after))
        lists |= {f"{name}_added": tuple(sorted(has - had)), f"{name}_removed": tuple(sorted(had - has))}
    return Difference.checked(
        old=old.manifest.version,
        new=new.manifest.version,
        changed=changed,
        moved=[Move.checked(session=s, old=was, new=to) for s, was, to in sorted(moves, key=str) if to and to != was],
        **lists,
    )


def _files_in(root: Path) -> Iterator[str]:
    for folder, _, names in os.walk(root):
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        yield from (prefix + name for name in names)


def _leaks(rows: list[Row]) -> Iterator[Finding]:
    splits = defaultdict(set)
    for row in rows:
        splits[row.session].add(str(row.split))
    for session, found in splits.items():
        if session and len(found) > 1:
            yield Finding(
                kind="leak", detail=f"{session} is in {' and '.join(sorted(found))}", fix=_AGAIN, sessions=(session,)
            )
