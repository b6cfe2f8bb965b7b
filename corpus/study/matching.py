"""From the files of a session to one take for each prompt."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annotations.readings import find_readings, spoken
from annotations.samples import Floats, on_all_cores
from annotations.takes import MARGIN_S, phrases
from corpus.audio import StoredAudio, is_silent, read_clip
from corpus.sources import media_in
from corpus.store import Store
from schemas.errors import InvalidValue, UnreadableFile
from schemas.findings import Finding
from schemas.results import Clip
from schemas.span import RATE, Span, to_samples, widened
from schemas.study import Prompt

LONG_TAKE_S = 30  # no one prompt takes this long
REMARK_S = 1.5  # a sound that is no prompt is reported from this length

_PROMPT_ID = re.compile(r"(?<![a-z0-9])(s\d{3,}|w\d{2,}[-_]\d+)(?![a-z0-9])")


class Take(NamedTuple):
    prompt: Prompt
    path: Path
    span: Span | None  # of the file, if not all of it
    samples: Floats
    sure: bool = True  # that it is this prompt


def files_in(sources: Sequence[Path]) -> list[Path]:
    """A folder's in the order of the numbers in their names."""

    def natural(path: Path) -> list[object]:
        return [int(part) if n % 2 else part for n, part in enumerate(re.split(r"(\d+)", str(path).lower()))]

    files = []
    for source in sources:
        if not (found := sorted(media_in(source), key=natural) if source.is_dir() else [source] * source.is_file()):
            raise UnreadableFile(f"{source} is no audio file, nor a folder that has any")
        files += [file.absolute() for file in found]
    return list(dict.fromkeys(files))


class Matcher:
    """`earlier` are accepted readings, the best examples last. `findings` fills as the takes are found."""

    def __init__(self, script: list[Prompt], store: Store, earlier: Sequence[Clip]) -> None:
        self._script, self._store, self._earlier = script, store, earlier
        self.findings: list[Finding] = []

    def takes(self, files: list[Path]) -> list[Take]:
        """Files that are named after their prompts are believed. Others are listened to, in their order."""
        sounds = dict(self._read(files))
        names = {path: _PROMPT_ID.findall(path.stem.lower())[-1:] for path in sounds}
        if sounds and all(names.values()):
            found = list(self._by_name(sounds, {path: name.replace("_", "-") for path, (name,) in names.items()}))
        else:
            found = list(self._by_ear(sounds))
        if not found:
            causes = "".join(f"\n{finding.detail}" for finding in self.findings)
            raise UnreadableFile(f"No reading of a prompt was found in {files[0]}, so nothing was added.{causes}")
        for prompt, count in Counter(take.prompt for take in found).items():
            if count > 1:
                self._note(
                    "repeated", f"{prompt.id} was read {count} times", "none is needed: the last reading is kept"
                )
        last = {take.prompt: take for take in found}
        return [last[prompt] for prompt in self._script if prompt in last]

    def _read(self, files: list[Path]) -> Iterator[tuple[Path, Floats]]:
        for path in files:
            try:
                if is_silent(samples := read_clip(path)):
                    raise UnreadableFile("it is silent")
                yield path, np.asarray(samples / np.float32(32768), np.float32)
            except UnreadableFile as error:
                self._note("unreadable", f"{path}: {error}", "have it read again")

    def _by_name(self, sounds: Mapping[Path, Floats], names: Mapping[Path, str]) -> Iterator[Take]:
        prompts = {prompt.id: prompt for prompt in self._script}
        # A plain name comes before `s001 (2)` and `s001-again`.
        for path in sorted(sounds, key=lambda path: len(path.stem)):
            if names[path] not in prompts:
                raise InvalidValue(f"{path}: this session has no prompt {names[path]}. Is it another session's?")
            yield Take(prompts[names[path]], path, None, sounds[path])

    def _by_ear(self, sounds: Mapping[Path, Floats]) -> Iterator[Take]:
        heard = {path: phrases(samples) for path, samples in sounds.items()}
        is_long = len(sounds) == 1 or np.median([len(samples) for samples in sounds.values()] or 0) > LONG_TAKE_S * RATE
        parts: list[tuple[Path, Span, Span]] = []  # with and without its margins
        for path, spans in heard.items():
            if spans and is_long:
                wider = widened(spans, to_samples(MARGIN_S), len(sounds[path]))
                parts += [(path, *both) for both in zip(wider, spans, strict=True)]
            elif spans:
                parts.append((path, Span(0, len(sounds[path])), Span(spans[0].start, spans[-1].end)))
        pauses = [(b.start - a.end) / RATE if p == q else np.inf for (p, _, a), (q, _, b) in pairwise(parts)]
        examples = self._examples()
        readings = find_readings(
            [sounds[path][slice(*span)] for path, _, span in parts],
            pauses if is_long else None,
            [prompt.text for prompt in self._script],
            examples,
        )
        for prompt, numbers, sure in readings:
            (path, first, _), (other, last, _) = parts[numbers[0]], parts[numbers[-1]]
            span = Span(first.start, last.end if other == path else len(sounds[path]))
            yield Take(self._script[prompt], path, span, sounds[path][slice(*span)], sure and other == path)
        used = {number for reading in readings for number in reading.phrases}
        for path, _, span in (part for number, part in enumerate(parts) if number not in used):
            if span.seconds >= REMARK_S or not is_long:
                where = f"{path.name}, {span.start / RATE:.1f} to {span.end / RATE:.1f} s,"
                self._note(
                    "no-prompt", f"{where} fits no prompt and is left out", "if it is one, add it as <prompt>.wav"
                )
        if len(examples) < len({prompt.text for prompt in self._script}) and not all(each.sure for each in readings):
            fix = "install espeak-ng and give the corpus a language, or name each file after its prompt"
            self._note("no-examples", "some prompts could be matched only by their length and order", fix)

    def _examples(self) -> dict[str, Floats]:
        clips, language = {clip.text: clip for clip in self._earlier}, self._store.config().language

        def example(text: str) -> Floats | None:
            if clip := clips.get(text):
                return StoredAudio(self._store.audio(clip.recording))[slice(*clip.span)]
            return spoken(text, language)

        texts = list(dict.fromkeys(prompt.text for prompt in self._script))
        return {
            text: found for text, found in zip(texts, on_all_cores(example, texts), strict=True) if found is not None
        }

    def _note(self, kind: str, detail: str, fix: str) -> None:
        self.findings.append(Finding(kind=kind, detail=detail, fix=fix))
