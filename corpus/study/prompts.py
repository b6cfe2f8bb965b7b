"""Choosing the sentences that cover the most sound units, and the words that go with them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from annotations.phonetics import HAN, Kind, is_mandarin, units_of, words_of
from annotations.textfile import read_text
from corpus.atomic import write_text
from corpus.ledger import Ledger
from corpus.store import Store
from corpus.study.plan import read_study, recorded_visits, write_study
from corpus.tables import SPREADSHEETS, read_table, to_csv
from schemas.config import Config
from schemas.errors import InvalidValue, Refused, Unavailable
from schemas.study import Coverage, Prompts

# Characters. The paper's, for Mandarin; the others take about as long to say.
SENTENCE_LENGTH = {True: (8, 30), False: (20, 100)}
WORD_LENGTH = {True: (2, 5), False: (5, 12)}
SINGLE_WORTH = 10  # pairs: a missing phone is worse than a missing diphone
RANDOM_DRAWS = 100

_HEADINGS = {"text": "text sentence sentences prompt word words"}
_NUMBERING = re.compile(r"^\d{1,5}(?:[.)]\s|[、\t])\s*")
_ENDS = re.compile(r"(?<=[。！？])(?![”」』])|(?<=[。！？][”」』])|(?<=\w{3}[.!?])(?<!Mrs\.)\s+(?=[^\sa-z])")


class Wishes(NamedTuple):
    sentences: int
    words: int  # fixed ones, and as many new ones in each session
    readings: int
    shortest: int | None
    longest: int | None
    as_is: bool


def choose_prompts(
    store: Store, texts: Sequence[Path], word_list: Path | None, language: str | None, wishes: Wishes
) -> None:
    _refuse_if_frozen(store)
    if wishes.sentences < 1 or wishes.words < 0 or wishes.readings < 1:
        raise InvalidValue("There must be at least one sentence, and one reading of each word.")
    lines = [line for path in texts for line in lines_in(path)]
    language = language or store.config().language or ("zh" if HAN.search(" ".join(lines[:5])) else None)
    if not language and not wishes.as_is:
        raise InvalidValue("language: say which the text is in, such as --language en")
    sentences = lines if wishes.as_is else _candidates(lines, language or "", wishes)
    if not (sentences := list(dict.fromkeys(sentences))):
        raise InvalidValue(
            f"{texts[0]} has no sentence of the right length, without digits. See --shortest, --longest."
        )
    notes = [f"There are only {len(sentences)} candidates."] * (len(sentences) < wishes.sentences and not wishes.as_is)
    try:
        kinds = units_of(sentences, language) if language else []
    except (Unavailable, InvalidValue):
        if not wishes.as_is:
            raise
        kinds = []
    chosen = list(range(len(sentences))) if wishes.as_is else best_cover(kinds, wishes.sentences)
    words = lines_in(word_list) if word_list else [] if wishes.as_is else _words(lines, language or "")
    words = list(dict.fromkeys(words))

    with store.lock:
        _refuse_if_frozen(store)
        study, config = read_study(store), store.config()
        fixed, rest, sessions = words[: wishes.words], words[wishes.words :], len(study.intervals_days) + 1
        each = min(wishes.words, len(rest) // sessions)
        if each < wishes.words and (word_list or not wishes.as_is):
            notes.append(
                f"Each session has {len(fixed)} fixed and {each} new words: {wishes.words} of both take "
                f"{wishes.words * (sessions + 1)} words, and there are {len(words)}. --words names a list of them."
            )
        prompts = Prompts(
            sentences=tuple(sentences[number] for number in chosen),
            fixed_words=tuple(fixed),
            new_words=tuple(tuple(rest[number * each :][:each]) for number in range(sessions)),
            readings=wishes.readings,
            coverage=tuple(coverage(kind, chosen) for kind in kinds),
            notes=tuple(notes),
        )
        store.configure(Config.checked(**dict(config) | {"language": language}))
        write_study(store, study.but(prompts=prompts))


def prompts_of(store: Store) -> Prompts:
    if not (prompts := read_study(store).prompts):
        raise InvalidValue("The study has no prompts yet. Choose them: voxcorpus study prompts TEXT")
    return prompts


def write_scripts(path: Path, store: Store) -> None:
    """For those who record elsewhere: what to read in each session, and what to call each file."""
    prompts, sessions = prompts_of(store), range(1, len(read_study(store).intervals_days) + 2)
    rows = ({"session": n, "prompt": prompt.id, "text": prompt.text} for n in sessions for prompt in prompts.script(n))
    write_text(path, "\ufeff" + to_csv(rows, ["session", "prompt", "text"]))


def lines_in(path: Path) -> list[str]:
    if path.suffix.lower() in (".csv", ".tsv", *SPREADSHEETS):
        lines = [cells["text"] for _, cells in read_table(path, _HEADINGS, needed=[{"text"}])]
    else:
        lines = [_NUMBERING.sub("", line.strip()) for line in read_text(path).split("\n")]
    return [" ".join(unicodedata.normalize("NFC", line).split()) for line in lines if re.search(r"\w", line)]


def best_cover(kinds: Sequence[Kind], count: int) -> list[int]:
    """Greedily; then each in turn gives way to a better one, given all the others, until none does."""
    columns: dict[tuple[int, str], int] = {}
    cells = [
        (text, columns.setdefault((number, unit), len(columns)))
        for number, kind in enumerate(kinds)
        for text, used in enumerate(kind.used)
        for unit in sorted(used)
    ]
    if not cells:
        raise InvalidValue("language: no sound of it is in this text")
    has = csr_array((np.ones(len(cells)), tuple(np.array(cells).T)), shape=(len(kinds[0].used), len(columns)))
    worth = np.array([1 if number == len(kinds) - 1 else SINGLE_WORTH for number, _ in columns])
    held, chosen = np.zeros(len(columns)), list[int]()

    def take(instead_of: int | None = None) -> bool:
        if instead_of is not None:
            chosen.remove(instead_of)
            held[has[[instead_of]].indices] -= 1
        gains = has @ (worth * (held == 0))
        gains[chosen] = -1
        best = instead_of if instead_of is not None and gains[instead_of] == gains.max() else int(gains.argmax())
        chosen.append(best)
        held[has[[best]].indices] += 1
        return best != instead_of

    for _ in range(min(count, has.shape[0])):
        take()
    while sum(take(old) for old in list(chosen)):
        continue
    return sorted(chosen)


def coverage(kind: Kind, chosen: Sequence[int]) -> Coverage:
    def covered(texts: Sequence[int]) -> int:
        return len(set().union(*(kind.used[text] for text in texts)))

    rng, total = np.random.default_rng(0), max(kind.total, 1)
    draws = [covered(rng.choice(len(kind.used), len(chosen), replace=False).tolist()) for _ in range(RANDOM_DRAWS)]
    return Coverage(
        units=kind.name,
        covered=covered(chosen),
        total=kind.total,
        percent=round(100 * covered(chosen) / total, 1),
        in_candidates=covered(range(len(kind.used))),
        random_percent=round(100 * float(np.mean(draws)) / total, 1),
    )


def _candidates(lines: list[str], language: str, wishes: Wishes) -> list[str]:
    """People read digits, and Latin letters amid Mandarin, in more than one way."""
    mandarin = is_mandarin(language)
    shortest, longest = wishes.shortest or SENTENCE_LENGTH[mandarin][0], wishes.longest or SENTENCE_LENGTH[mandarin][1]
    return [
        text
        for line in lines
        for text in map(str.strip, _ENDS.split(line))
        if shortest <= len(HAN.findall(text) if mandarin else text) <= longest
        and not re.search(r"[\dA-Za-z]" if mandarin else r"[\d@#/\\<>{}=_|]", text)
    ]


def _words(lines: list[str], language: str) -> list[str]:
    """The commonest first."""
    shortest, longest = WORD_LENGTH[is_mandarin(language)]
    counts = Counter(word for line in lines for word in words_of(line, language) if shortest <= len(word) <= longest)
    return [word for word, _ in counts.most_common()]


def _refuse_if_frozen(store: Store) -> None:
    if read_study(store).prompts and (recorded_visits(Ledger(store)) or any(store.takes.glob("*/*/*.wav"))):
        raise Refused(
            "Recording has begun, so the prompts are frozen: other text would be taken for a change of voice."
        )
