"""From what somebody typed to sources: links, files and folders, with the captions and labels that go with them."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any
from unicodedata import normalize

from annotations.captions import SUFFIXES as CAPTIONS
from annotations.labels import recordings_in_rttm
from schemas.decisions import Occasion
from schemas.errors import InvalidValue, UnreadableFile
from schemas.language import language_of
from schemas.request import Request, Source
from schemas.speaker import Speaker, speaker_id

MEDIA = frozenset(
    ".3gp .aac .aif .aiff .amr .avi .caf .flac .flv .m4a .m4v .mka .mkv .mov .mp3 .mp4 .mpeg .mpg .mts .oga .ogg .ogv "  # noqa: SIM905
    ".opus .ts .wav .weba .webm .wma .wmv".split()
)
_LABELS = (".rttm", ".textgrid", ".eaf", ".txt", *CAPTIONS)
_BARE_LINK = re.compile(r"(www\.|(m\.)?youtube\.com/|youtu\.be/)", re.IGNORECASE)


def is_link(text: str) -> bool:
    return bool(re.match(r"https?://", text, re.IGNORECASE) or _BARE_LINK.match(text))


def was_fetched(source: str) -> bool:
    """Of a `public_name`, where `www.talk.mp4` is a file: a link has been given its scheme by then."""
    return is_link(source) and "://" in source


def links_apart(text: str) -> list[str]:
    """The words of a text in which links have spaces, commas or the like between them."""
    words = re.split(r"[\s,;|]+(?=https?://|www\.)|\s+", text)
    return [link for word in words if (link := word.rstrip(",;"))]


def public_name(source: str) -> str:
    """A link without any password in it, or a file's bare name: what may leave this machine."""
    if is_link(source):
        return re.sub(r"(?<=://)[^/@]*@", "", source, count=1)
    windows = PureWindowsPath(source)  # the corpus may have come from there
    return windows.name if windows.is_absolute() else Path(source).name


def composed(name: str) -> str:
    """A file's name as it is typed. macOS may list an accent apart from its letter."""
    return normalize("NFC", name)


def sources_at(text: str, occasion: Occasion, labels: Path | None = None, base: Path = Path()) -> list[Source]:
    """One source, or for a folder every media file in and under it."""
    if is_link(text):
        link = (text if "://" in text else f"https://{text}").rstrip(",;")
        return [Source(location=link, remote=True, occasion=occasion, labels=labels)]
    try:
        path = (base / Path(text).expanduser()).absolute()
        files = media_in(path) if path.is_dir() else []
    except (OSError, RuntimeError, ValueError) as error:  # too long a name, or the home of no user
        raise InvalidValue(f"source: {text[:80]!r} is no link, nor a path that can be opened ({error!s:.80})") from None
    return [Source(location=str(file), remote=False, occasion=occasion, labels=labels) for file in files or [path]]


def media_in(folder: Path) -> list[Path]:
    return files_in(folder, MEDIA)


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """Leaving out hidden files, and any corpus that lies within."""
    corpora = [config.parent for config in folder.rglob("corpus.toml")]
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in suffixes
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not any(path.is_relative_to(corpus) for corpus in corpora)
    ]


def captions_beside(media: Path, language: str | None) -> tuple[Path, str | None] | None:
    """`talk.srt` or `talk.pt.vtt` for `talk.mp4`, with its language. Among translations, only the spoken one."""
    found, stem = [], composed(media.stem)
    for path in sorted(media.parent.iterdir()):
        if path.suffix.lower() in CAPTIONS and composed(path.name).startswith(f"{stem}."):
            tag = composed(path.stem)[len(stem) :].removeprefix(media.suffix).lstrip(".")
            if not tag or language_of(tag):
                found.append((not tag.endswith("-orig"), CAPTIONS.index(path.suffix.lower()), path, language_of(tag)))
    recognised = [each for each in found if not each[0]]
    if len({each[3] for each in recognised}) == 1:
        found = recognised
    if len({each[3] for each in found}) > 1:
        found = [each for each in found if each[3] == language] or [each for each in found if each[3] is None]
    return min(found)[2:] if found else None


def request_for(
    name: str,
    locations: Sequence[str],
    *,
    person: dict[str, Any],
    occasion: dict[str, Any],
    recorded: Sequence[str] = (),
    labels: Sequence[Path] = (),
    searches: Sequence[str] = (),
    references: Sequence[Path] = (),
) -> Request:
    """One `recorded` date holds for all the sources; several go with them in order."""
    check_name(name)
    if len(recorded) not in (0, 1, len(locations)):
        raise InvalidValue(f"recorded: {len(recorded)} dates for {len(locations)} sources; give one, or one for each")
    shared = given(occasion | {"recorded": recorded[0] if len(recorded) == 1 else None})
    dates = recorded if len(recorded) > 1 else [None] * len(locations)
    sources = [
        source
        for location, date in zip(locations, dates, strict=True)
        for source in sources_at(location, Occasion.checked(**shared | given({"recorded": date})))
    ]
    return Request(
        speaker=speaker_from(name, person),
        sources=_with_labels(sources, labels),
        searches=tuple(searches),
        references=tuple(path.absolute() for path in references),
        occasion=Occasion.checked(**shared),
    )


def check_name(name: str) -> None:
    """A speaker, once in, can only be joined or forgotten, so a source in the name's place must not become one."""
    if is_link(name) or name.lower().endswith(tuple(MEDIA)):
        raise InvalidValue(f"name: {name!r} is a source; give the person's name first")


def speaker_from(name: str, fields: dict[str, Any]) -> Speaker:
    key = speaker_id(name) or "unnamed"
    reserved = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", key)  # on Windows, no folder can be called "con"
    return Speaker.checked(id=f"{key}_" if reserved else key, name=name, **given(fields))


def given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value not in (None, "")}


def _with_labels(sources: list[Source], labels: Sequence[Path]) -> tuple[Source, ...]:
    """A label file goes with the source of the same name; failing that, files and sources pair up in order."""
    for path in labels:
        if not path.exists():
            raise UnreadableFile(f"{path}: there is no such label file")
    files = [path.absolute() for path in labels if not path.is_dir()]
    in_folders = [file.absolute() for path in labels if path.is_dir() for file in path.iterdir()]
    in_folders = [file for suffix in _LABELS for file in in_folders if file.suffix.lower() == suffix]

    def named_after(source: Source) -> Path | None:
        stem = re.split(r"[/=]", source.location)[-1] if source.remote else Path(source.location).stem
        return next((file for file in files + in_folders if composed(file.name).startswith(composed(f"{stem}."))), None)

    paired = [named_after(source) for source in sources]
    if set(files) - set(paired):
        if len(files) == len(sources) and not any(paired):
            paired = list(files)
        elif len(files) == 1 and files[0].suffix.lower() == ".rttm":
            covered = recordings_in_rttm(files[0])
            paired = [files[0] if Path(source.location).stem in covered else None for source in sources]
    if labels and (set(files) - set(paired) or not any(paired)):
        raise InvalidValue("labels: cannot tell which source each goes with; name each label file after its source")
    return tuple(source.but(labels=path) for source, path in zip(sources, paired, strict=True))
