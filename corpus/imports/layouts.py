"""The folder layouts of published corpora, each read as a list of clips."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from annotations.textfile import read_text
from corpus.imports.kaldi import read_kaldi
from corpus.imports.table import read_clip_table
from corpus.releases.reader import MANIFEST, Release
from corpus.sources import MEDIA, media_in, speaker_from
from corpus.tables import SPREADSHEETS, read_table
from schemas.decisions import Occasion
from schemas.errors import InvalidValue, UnreadableFile
from schemas.imports import Listing, ReadyClip
from schemas.language import language_of
from schemas.speaker import Speaker

_VOXCELEB_HEADINGS = {"id": "voxceleb1-id voxceleb2-id", "name": "vggface1-id name", "gender": "gender"}
_DECADES = ("twenties", "thirties", "fourties", "fifties", "sixties", "seventies", "eighties", "nineties")
_CLIENT_ID_LENGTH = 16


def read_layout(path: Path, *, shared_sessions: bool = False) -> Listing:
    """Whichever layout `path` has. `shared_sessions` is for those that do not say whose their session names are."""
    path = path.absolute()
    if not path.exists():
        raise UnreadableFile(f"{path}: there is no such file or folder")
    if path.is_file() and path.suffix.lower() in MEDIA:
        raise InvalidValue(f"{path} is one recording. `collect` takes that; `import` takes a folder or table of clips.")
    if path.is_file() and path.suffix.lower() == ".zip":
        raise InvalidValue(f"{path} is packed. Unpack it, or if it is a student's submission, `merge` it.")
    if path.is_file() and not re.fullmatch(r"vox\d_meta\.csv", path.name):
        is_common_voice = path.suffix == ".tsv" and read_text(path).startswith("client_id\t")
        return _common_voice(path) if is_common_voice else read_clip_table(path, shared_sessions=shared_sessions)
    folder = path if path.is_dir() else path.parent
    readers: dict[str, Callable[[Path], Listing]] = {
        MANIFEST: _release,
        "wav.scp": read_kaldi,
        "validated.tsv": _common_voice,
    }
    for name, reader in readers.items():
        if (folder / name).is_file():
            return reader(folder / name)
    metas = [meta for place in (folder, folder.parent) for meta in sorted(place.glob("vox[12]_meta.csv"))]
    tables = [file for file in sorted(folder.iterdir()) if file.suffix.lower() in (".csv", ".tsv", *SPREADSHEETS)]
    if tables := [table for table in tables if table not in metas]:
        if len(tables) > 1:
            raise InvalidValue(f"{folder} has several tables; name one: {', '.join(table.name for table in tables)}")
        return read_layout(tables[0], shared_sessions=shared_sessions)
    return _tree(folder, metas, shared_sessions)


def _tree(folder: Path, metas: list[Path], shared_sessions: bool) -> Listing:
    """`<speaker>/<session>/<clip>`, as VoxCeleb and LibriSpeech both have it."""
    files = media_in(folder)
    if files and all(file.stem.startswith(f"{file.parts[-3]}-{file.parts[-2]}-") for file in files):
        return _librispeech(folder, files)
    if files and (metas or all(re.fullmatch(r"id\d{5}", file.parts[-3]) for file in files)):
        return _voxceleb(folder, files, metas)
    if not files or {len(file.relative_to(folder).parts) for file in files} != {3 + (folder / "wav").is_dir()}:
        if inner := sorted(scp.parent.name for scp in folder.glob("*/wav.scp")):
            raise InvalidValue(f"{folder} has Kaldi folders in it; name one: {', '.join(inner)}")
        raise UnreadableFile(
            f"{folder} is not a VoxCeleb, LibriSpeech, Common Voice or Kaldi folder, a release, or a tree of "
            "speaker/session/clip. Write a table with the columns path and speaker, and import that."
        )
    speakers = {name: speaker_from(name, {}) for name in {file.parts[-3] for file in files}}
    return Listing("tree", folder, [ReadyClip(f, speakers[f.parts[-3]], f.parts[-2], shared_sessions) for f in files])


def _voxceleb(folder: Path, files: list[Path], metas: list[Path]) -> Listing:
    rows = {c["id"]: c for meta in metas for _, c in read_table(meta, _VOXCELEB_HEADINGS, needed=[{"id"}]) if "id" in c}
    speakers = {}
    for key in {file.parts[-3] for file in files}:
        row = rows.get(key, {})
        speakers[key] = speaker_from(key, {"gender": row.get("gender")}).but(
            name=row.get("name", key).replace("_", " ")
        )
    return Listing(
        "VoxCeleb", folder, [ReadyClip(file, speakers[file.parts[-3]], file.parts[-2], True) for file in files]
    )


def _librispeech(folder: Path, files: list[Path]) -> Listing:
    lists = [path for place in (folder, folder.parent) if (path := place / "SPEAKERS.TXT").is_file()]
    genders = dict(re.findall(r"^(\d+)\s*\|\s*([FM])\s*\|", read_text(lists[0]), re.MULTILINE)) if lists else {}
    speakers = {key: speaker_from(key, {"gender": genders.get(key)}) for key in {file.parts[-3] for file in files}}
    texts = dict(
        line.partition(" ")[::2] for path in folder.rglob("*.trans.txt") for line in read_text(path).splitlines()
    )
    read = Occasion(style="read")
    clips = [ReadyClip(f, speakers[f.parts[-3]], f.parts[-2], False, read, text=texts.get(f.stem, "")) for f in files]
    return Listing("LibriSpeech", folder, clips)


def _common_voice(table: Path) -> Listing:
    """It has no sessions, and an age is the middle of the decade that a volunteer gave most often."""
    by_client = defaultdict(list)
    for row in csv.DictReader(read_text(table).split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE, restval=""):
        if not {"client_id", "path"} <= row.keys():
            raise UnreadableFile(f"{table} has no columns client_id and path, as a Common Voice table has")
        by_client[row["client_id"]].append(row)
    clips = []
    for client, rows in by_client.items():
        gender, decade = (_commonest([row.get(column, "") for row in rows]) for column in ("gender", "age"))
        gender = {"male": "m", "female": "f", "other": "x", "non-binary": "x"}.get(gender.partition("_")[0], "")
        speaker = speaker_from(client[:_CLIENT_ID_LENGTH], {"gender": gender})
        age = 25 + 10 * _DECADES.index(decade) if decade in _DECADES else None
        occasion = Occasion(age=age, style="read", language=language_of(rows[0].get("locale")))
        clips += [
            ReadyClip(table.parent / "clips" / row["path"], speaker, occasion=occasion, text=row.get("sentence", ""))
            for row in rows
        ]
    return Listing("Common Voice", table.parent, clips)


def _commonest(values: list[str]) -> str:
    return next((value for value, _ in Counter(filter(None, values)).most_common(1)), "")


def _release(manifest: Path) -> Listing:
    release = Release(manifest.parent)
    release.require_audio()
    speakers = {row.speaker: Speaker.checked(id=row.speaker, name=release.names[row.speaker], gender=row.gender)
                for row in {row.speaker: row for row in release.rows}.values() if row.speaker}  # fmt: skip
    clips = []
    for row in release.rows:
        if row.speaker:
            uploaded = row.date if row.date_origin == "upload" else None
            licence, style = release.about(row)
            when = None if uploaded else row.date
            occasion = Occasion(age=row.age, language=row.language, recorded=when, licence=licence, style=style)
            clip = ReadyClip(release.audio(row), speakers[row.speaker], row.session, True, occasion, uploaded)
            clip = clip._replace(prompt=row.prompt, visit=row.visit if row.prompt else None)
            clips.append(
                clip._replace(text=row.text, text_origin=row.text_origin or "imported", text_auto=row.text_auto)
            )
    hidden = len(release.rows) - len(clips)
    return Listing("release", release.root, clips, (f"{hidden} test clips: their labels are hidden",) * bool(hidden))
