"""The file in which a class reserves people, first come first served, and finds the curator's rules."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from os import PathLike
from pathlib import Path

import tomlkit
from filelock import SoftFileLock, Timeout
from rapidfuzz import fuzz

from annotations.textfile import read_text
from corpus.atomic import write_text
from corpus.statistics import age_table
from corpus.store import Store
from schemas.classwork import Claim, Claims, ClaimsReport
from schemas.config import Config
from schemas.dates import age_on
from schemas.errors import InvalidValue, NotFound, Refused, UnreadableFile
from schemas.speaker import Speaker, speaker_id

DEFAULT_FILE = "claims.toml"
ALIKE_WORDS = 80  # RapidFuzz's ratio: one slip in a word of five letters
ALIKE_NAMES = 88
_PARTICLES = {"de", "da", "do", "das", "dos", "e", "van", "von", "del", "la", "jr", "junior"}
_LOCK_WAIT_S = 20


def claims_file(store: Store, given: str | PathLike[str] | None) -> Path:
    """The one that was given, else the one that the corpus remembers, else one in the current directory."""
    return Path(given or (store.exists() and store.config().claims) or DEFAULT_FILE).absolute()


def read_claims(path: Path) -> Claims:
    if not path.is_file():
        raise NotFound(
            f"There is no claims file {path}. Name your class's with --claims FILE; its curator makes it with "
            "`voxcorpus init --claims FILE`."
        )
    try:
        return Claims.checked(**tomllib.loads(read_text(path)))
    except (ValueError, InvalidValue) as error:
        raise UnreadableFile(f"{path}: {error}") from None


def publish_rules(path: Path, config: Config) -> None:
    """Make the file, or put this corpus's language and rules in it. Its claims stay."""
    with _locked(path):
        claims = read_claims(path).claims if path.exists() else ()
        _write(path, Claims(language=config.language, rules=config.rules, claims=claims))


def add_claim(path: Path, claim: Claim, *, different: bool = False) -> None:
    """Raises `Refused` if somebody has this person. `different` says that a like name is another person's."""
    with _locked(path):
        shared = read_claims(path)
        if claim.born and (age := age_on(claim.born, date.today().isoformat())) < shared.rules.min_age:
            raise InvalidValue(f"born: {claim.name} is {age}, and this class takes nobody under {shared.rules.min_age}")
        claims = list(shared.claims)
        for earlier in shared.claims:
            same = _words(earlier.name) == _words(claim.name)
            if same and earlier.student == claim.student:  # again, perhaps with more that is known
                claims[claims.index(earlier)] = earlier.but(**claim.model_dump(exclude_none=True, exclude={"at"}))
                break
            if same or (not different and is_spelling_of(earlier.name, claim.name)):
                hint = "Choose somebody else." if same else "If this is another person, add --different."
                raise Refused(f"{earlier.name} was claimed by {earlier.student} on {earlier.at:%Y-%m-%d}. {hint}")
        else:
            claims.append(claim)
        _write(path, shared.but(claims=tuple(claims)))


def drop_claim(path: Path, name: str, student: str) -> None:
    with _locked(path):
        shared = read_claims(path)
        kept = tuple(c for c in shared.claims if (_words(c.name), c.student) != (_words(name), student))
        if kept == shared.claims:
            raise NotFound(f"{student} has no claim to {name} in {path}.")
        _write(path, shared.but(claims=kept))


def holder_of(shared: Claims, name: str) -> Claim | None:
    """The claim that covers this name. Two may have come together through git, and then the earlier holds."""
    alike = (claim for claim in shared.claims if is_spelling_of(claim.name, name))
    return min(alike, key=lambda claim: (_words(claim.name) != _words(name), claim.at), default=None)


def as_claimed(speaker: Speaker, path: Path) -> Speaker:
    """With the gender and date of birth that were claimed under this very name, where they have none."""
    claims = read_claims(path).claims if path.is_file() else ()  # a network folder may be out of reach
    claim = next((each for each in claims if _words(each.name) == _words(speaker.name)), None)
    facts = claim.model_dump(include={"gender", "born"}, exclude_none=True) if claim else {}
    return Speaker.checked(**facts | speaker.model_dump(exclude_unset=True))


def report_on(path: Path) -> ClaimsReport:
    claims, today = read_claims(path).claims, date.today().isoformat()
    ages = age_table((claim.gender, age_on(claim.born, today) if claim.born else None) for claim in claims)
    return ClaimsReport(file=path, claims=claims, ages=ages)


def is_spelling_of(first: str, second: str) -> bool:
    """Through accents, order, a slip, initials, and names left out."""
    fewer, more = sorted((_words(first), _words(second)), key=len)
    as_written = fuzz.ratio(speaker_id(first), speaker_id(second))
    if max(as_written, fuzz.ratio(" ".join(fewer), " ".join(more))) >= ALIKE_NAMES:
        return True

    def alike(a: str, b: str) -> bool:
        return a[0] == b[0] if 1 in (len(a), len(b)) else fuzz.ratio(a, b) >= ALIKE_WORDS

    return max(map(len, fewer)) > 2 and all(any(alike(word, other) for other in more) for word in fewer)


def _words(name: str) -> list[str]:
    words = speaker_id(name).split("-")
    return sorted([word for word in words if word not in _PARTICLES] or words)


def _write(path: Path, shared: Claims) -> None:
    """A line for each claim, so that git can merge two students' changes."""
    lines = tomlkit.array().multiline(True)
    for claim in shared.claims:
        (line := tomlkit.inline_table()).update(claim.model_dump(exclude_none=True))
        lines.append(line)
    document = tomlkit.parse(read_text(path) if path.exists() else "")
    fields = shared.model_dump(mode="json", exclude_none=True)
    for key in ("language", "rules"):
        if key not in fields:
            document.pop(key, None)
        elif document.get(key) != fields[key]:
            document[key] = fields[key]
    document["claims"] = lines
    write_text(path, tomlkit.dumps(document).rstrip() + "\n", durable=True)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """By a file's being there, which works on network folders where the system's locks do not."""
    lock = SoftFileLock(path.with_name(f".{path.name}.lock"), timeout=_LOCK_WAIT_S)
    try:
        with lock:
            yield
    except Timeout:
        raise Refused(f"Somebody else is changing {path}. If nobody is, delete {lock.lock_file}.") from None
