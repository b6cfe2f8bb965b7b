"""Tying the names on one programme's screen to the voices that speak under them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from annotations.names import PRESENTING, REPORTING, Directory, Named, has_title, mentions
from schemas.archive import HeardTurn, Overlay
from schemas.span import RATE, Span, support
from schemas.speaker import Speaker

LEAST_SPEECH_S = 1  # under a name
ONE_VOICE = 0.8  # of that speech
MOST_OTHER_SPEECH_S = 2.5  # or the name is the subject of a whole report
LOWER_PART = 0.5  # of the picture's height; a name above that is over somebody's shoulder
TICKER_SHARE = 0.7  # of a programme, its rows have some text in them
TICKER_ITEMS = 4
SHORTEST_TURN_S, SMALLEST_VOICE_S = 2, 4  # that count in the order of speaking; less may be a piece of another voice


class Banner(NamedTuple):
    """A name, and the voice that it was shown with."""

    speaker: Speaker
    voice: int
    spans: tuple[Span, ...]  # in which that voice spoke under it
    exact: bool
    doubt: str | None = None  # why the voice may only be talking about them
    refusal: str | None = None  # why it is


def banners_in(overlays: Sequence[Overlay], turns: Sequence[HeardTurn], directory: Directory) -> list[Banner]:
    names = [(overlay, named) for overlay in overlays if (named := directory.named_in(overlay.text))]
    names += _on_two_lines(overlays, directory, {overlay for overlay, _ in names})
    length = max((turn.span.end for turn in turns), default=0)
    ticking = {overlay for overlay, _ in names if _is_ticker(overlay, overlays, length)}
    presenters, cast, banners = presenters_in(turns), len(_order(turns)[1]), []
    narrators = _narrators(turns, presenters)
    for overlay, named in names:
        under = [turn for turn in turns if overlay.span.shared([turn.span])]
        talk: Counter[int] = Counter()
        for turn in under:
            talk[turn.voice] += overlay.span.shared([turn.span])
        if talk.total() < LEAST_SPEECH_S * RATE:
            continue
        voice, own = talk.most_common(1)[0]
        under = [turn for turn in under if turn.voice == voice]
        spans = tuple(Span(max(t.span.start, overlay.span.start), min(t.span.end, overlay.span.end)) for t in under)
        rivals = [o for o, n in names if n.speaker != named.speaker and o not in ticking]
        title = " ".join([named.beside, *(other.text for other in overlays if _are_stacked(overlay, other))])
        presents = has_title(title, PRESENTING)
        doubts = {
            "the voice presents the programme": voice in presenters and not presents,
            "the voice narrates the report": voice in narrators and not has_title(title, REPORTING),
            "it is high in the picture": overlay.bottom < LOWER_PART,
            "another name is on screen too": any(2 * overlay.span.shared([o.span]) > own for o in rivals),
            "the voice says that name": not presents and mentions(_text(under), named.speaker),
        }
        first = next(turn for turn in turns if turn.voice == voice)
        # A presenter's own name comes in their first turn. An excerpt may open with its one guest, who has a title.
        own_name = presents or (overlay.span.start < first.span.end and (cast <= 2 or not has_title(title)))
        refusals = {
            "it is in a ticker": overlay in ticking,
            "several voices speak under it": own < ONE_VOICE * talk.total()
            or talk.total() - own > MOST_OTHER_SPEECH_S * RATE,
            "the presenter is talking about them": voice in presenters and not own_name and cast > 1,
        }
        banners.append(Banner(named.speaker, voice, spans, named.exact, first_cause(doubts), first_cause(refusals)))
    return banners


def presenters_in(turns: Sequence[HeardTurn]) -> set[int]:
    """Whoever opens the programme and comes back, or has it to themselves; and whoever hands over to many others."""
    order, counts = _order(turns)
    followers = defaultdict(set)
    for voice, following in pairwise(order):
        followers[voice].add(following)
    opener = {voice for voice in order[:1] if counts[voice] > 1 or len(counts) == 1}
    busiest = {voice for voice, _ in counts.most_common(1) if len(followers[voice]) > 1}  # after a cold open
    return (opener or busiest) | {voice for voice in counts if len(followers[voice]) > 2}


def _narrators(turns: Sequence[HeardTurn], presenters: set[int]) -> set[int]:
    """Whoever both opens and closes a report in which others speak too."""
    reports = ([*run] for presenting, run in groupby(_order(turns)[0], presenters.__contains__) if not presenting)
    return {report[0] for report in reports if len(report) > 1 and report[0] == report[-1]}


def _order(turns: Sequence[HeardTurn]) -> tuple[list[int], Counter[int]]:
    """Who takes the floor, in order, and how often."""
    talk: dict[int, float] = defaultdict(float)
    for turn in turns:
        talk[turn.voice] += turn.speech_s
    counted = (
        turn.voice for turn in turns if turn.speech_s >= SHORTEST_TURN_S and talk[turn.voice] >= SMALLEST_VOICE_S
    )
    order = [voice for voice, _ in groupby(counted)]
    return order, Counter(order)


def _on_two_lines(
    overlays: Sequence[Overlay], directory: Directory, taken: set[Overlay]
) -> list[tuple[Overlay, Named]]:
    """A first name above a family name."""
    short = [overlay for overlay in overlays if 0 < len(overlay.text.split()) <= 3 and overlay not in taken]
    pairs = ((a, b) for at, a in enumerate(short) for b in short[max(at - 8, 0) : at + 8] if a.top < b.top)
    found = ((b, directory.named_in(f"{a.text} {b.text}")) for a, b in pairs if _are_stacked(a, b))
    return [(overlay, named) for overlay, named in found if named and not named.beside]


def _are_stacked(a: Overlay, b: Overlay) -> bool:
    gap = max(a.top - b.bottom, b.top - a.bottom)
    together = 2 * a.span.shared([b.span]) > max(a.span.length, b.span.length)
    return a is not b and together and gap < a.bottom - a.top


def _is_ticker(overlay: Overlay, overlays: Sequence[Overlay], length: int) -> bool:
    """Of the kind that flips from one item to the next by the clock. One that crawls is never read."""
    row = [other.span for other in overlays if other.top < (overlay.top + overlay.bottom) / 2 < other.bottom]
    usual = median(span.length for span in row)
    covered = sum(span.length for span in support(row, bridge=3 * RATE))
    return len(row) >= TICKER_ITEMS and covered > TICKER_SHARE * length and overlay.span.length < 1.25 * usual + RATE


def _text(turns: Sequence[HeardTurn]) -> str:
    return " ".join(line.text for turn in turns for line in turn.lines)


def first_cause(causes: dict[str, bool]) -> str | None:
    return next((cause for cause, holds in causes.items() if holds), None)
