"""Whether a line of text on screen gives a listed person's name, as a banner does and a headline does not."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from schemas.speaker import Speaker, speaker_id

LETTERS_PER_SLIP = 8
LONGEST_TITLE = 9  # words
LONGEST_NAME = 6

# In English, French, Portuguese, Spanish, German and Italian, without accents.
PRESENTING = frozenset(
    "presenter anchor host newsreader newscaster presentateur presentatrice animateur animatrice apresentador "  # noqa: SIM905
    "apresentadora pivot pivo ancora presentador presentadora moderator moderatorin conduttore conduttrice".split()
)
REPORTING = PRESENTING | frozenset(
    "reporter correspondent journalist editor journaliste correspondant correspondante envoye envoyee jornalista "  # noqa: SIM905
    "correspondente periodista reportero reportera corresponsal reporterin korrespondent korrespondentin giornalista "
    "inviato inviata".split()
)
TITLES = PRESENTING | frozenset(
    "mr mrs ms dr dra prof sir dame lord rev sr sra mme former ex acting deputy vice prime chief senior head "  # noqa: SIM905
    "president minister secretary senator governor mayor chancellor ambassador commissioner councillor judge mp mep "
    "leader chair chairman chairwoman director manager ceo founder spokesman spokeswoman spokesperson general captain "
    "professor doctor nurse teacher lawyer researcher expert analyst author writer actor actress singer coach player "
    "engineer farmer resident witness student owner reporter correspondent editor officer adviser candidate "
    "presidente presidenta ministre ministro ministra premier primeiro primeira secretaire secretario secretaria "
    "senateur senatrice senador senadora depute deputee deputado deputada diputado diputada maire prefeito alcalde "
    "alcaldesa sindaco directeur directrice diretor diretora directora direttore professeur professora profesor "
    "profesora medecin medico medica avocat avocate advogado advogada abogado abogada chercheur chercheuse "
    "investigador investigadora porte porta portavoz treinador entrenador entraineur ancien ancienne antigo antiga "
    "prasident prasidentin ministerin kanzler kanzlerin burgermeister burgermeisterin sprecher sprecherin".split()
)
_PROFESSION = re.compile(r".{4,}(ist|iste|ista|istin|logue|logo|loga|ician)")
_SEPARATOR = re.compile(r"(\s*[,|/•·:;()–—]\s*|\s+-\s*|-\s+|\s+[Il]\s+|\s{2,})")  # OCR may read a bar as a letter
_NOT_A_BANNER = re.compile(r"[\"“”«»?!]|(^|\s)['‘]|['’]s\b", re.IGNORECASE)  # a quotation, or "Silva's lawyer"
_LOOKALIKES = str.maketrans("01i58", "ollsb")


class Named(NamedTuple):
    speaker: Speaker
    exact: bool  # but for accents, capitals, and shapes that OCR confuses
    beside: str  # the rest of the line


class Directory:
    """The people to look for."""

    def __init__(self, people: Iterable[Speaker]) -> None:
        self._people: dict[str, dict[str, Speaker]] = defaultdict(dict)
        for person in people:
            family, _, given = person.name.partition(",")
            words = f"{given} {family}".split()
            for order in (words, [words[-1], *words[:-1]], person.name.split()):
                self._people[_key(" ".join(order))].setdefault(person.id, person)
        self._keys = list(self._people)

    def named_in(self, line: str) -> Named | None:
        """The one person whom the line names, with nothing else in it but a title."""
        if len(line.split()) > LONGEST_NAME + LONGEST_TITLE or _NOT_A_BANNER.search(line):
            return None
        found = [
            (slips, len(beside), person, beside)
            for name, beside in _readings(line)
            for slips, person in self._nearest(_key(name))
        ]
        least = min((each[:2] for each in found), default=None)  # "Ana Silva Costa" over "Ana Silva"
        best = [each for each in found if each[:2] == least]
        if len({person.id for _, _, person, _ in best}) != 1 or any(self._nearest(_key(best[0][3]))):
            return None
        return Named(best[0][2], not best[0][0], best[0][3])

    def _nearest(self, key: str) -> Iterator[tuple[int, Speaker]]:
        slips = len(key) // LETTERS_PER_SLIP
        for near, distance, _ in process.extract(key, self._keys, scorer=Levenshtein.distance, score_cutoff=slips):
            yield from ((int(distance), person) for person in self._people[near].values())


def has_title(text: str, titles: frozenset[str] = TITLES) -> bool:
    return any(word in titles or (titles is TITLES and _PROFESSION.fullmatch(word)) for word in _words(text))


def mentions(text: str, person: Speaker) -> bool:
    """By their full name or their family name."""
    family = _words(person.name.partition(",")[0])[-1:]
    return any(len(word) > 3 and word in _words(text) for word in family) or _key(person.name) in _key(text)


def is_shown_in(line: str, person: Speaker) -> bool:
    """Anywhere in the line, and with a slip or two."""
    return _key(person.name) in _key(line) or bool(Directory([person]).named_in(line))


def _readings(line: str) -> Iterator[tuple[str, str]]:
    """Each way to take the line as a name and what is beside it."""
    yield line, ""
    pieces = _SEPARATOR.split(line.strip())
    parts, marks = pieces[::2], ["", *pieces[1::2], ""]
    for number, part in enumerate(parts):
        rest = " ".join(parts[:number] + parts[number + 1 :])
        reported = ":" in marks[number] + marks[number + 1] and not has_title(rest)  # "Silva: we will win"
        if number in (0, len(parts) - 1) and not reported:
            yield part, rest
            words = part.split()
            for cut in range(1, len(words)):
                before, after = " ".join(words[:cut]), " ".join(words[cut:])
                if _is_title(after, before, words[cut]):
                    yield before, f"{after} {rest}"
                if has_title(words[cut - 1]) and cut <= 4 and all(map(_may_be_in_a_title, words[:cut])):
                    yield after, f"{before} {rest}"


def _is_title(text: str, name: str, first: str) -> bool:
    """With no mark to set it apart: it starts as one, or it is in other letters than the name, or is short with one."""
    set_apart = name.isupper() and first.istitle()
    short = len(text.split()) <= 3 and has_title(text) and _may_be_in_a_title(first) and not name.isupper()
    return has_title(first) or set_apart or (short and first.istitle() and not text.istitle())


def _may_be_in_a_title(word: str) -> bool:
    """Not a verb of an English headline."""
    return has_title(word) or not re.search(r"[^s]s$|ed$|ing$", word.lower())


def _words(text: str) -> list[str]:
    return speaker_id(text).split("-") if len(text) < 80 else [w for part in text.split() for w in _words(part[:79])]


def _key(name: str) -> str:
    """Without spaces either, which OCR drops."""
    return "".join(_words(name)).replace("rn", "m").translate(_LOOKALIKES)
