"""Weighing the names on screen across programmes: a voice is one person's, and a presenter talks about many."""

from collections import defaultdict
from typing import NamedTuple

from annotations.banners import Banner, first_cause
from schemas.intake import Sighting
from schemas.span import support

REGULAR = 3  # a voice heard in this many times as many programmes as a name is shown with it works for the channel


class Tie(NamedTuple):
    recording: str
    person: str  # the voice, as it is known across programmes
    banner: Banner

    @property
    def name(self) -> str:
        return self.banner.speaker.id


def weigh(ties: list[Tie], programmes_of: dict[str, set[str]]) -> list[Tie]:
    """With the doubts and refusals that other banners raise. `programmes_of` says where each voice is heard."""
    standing = [tie for tie in ties if not tie.banner.refusal]
    spelt = {tie.name for tie in ties if tie.banner.exact}
    plain: dict[str, set[str]] = defaultdict(set)  # by name, the voices that have it with no doubt
    names: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))  # by voice and name, where
    for tie in standing:
        names[tie.person][tie.name].add(tie.recording)
        plain[tie.name] |= set() if tie.banner.doubt else {tie.person}

    def weighed(tie: Tie) -> Banner:
        banner, own = tie.banner, names[tie.person][tie.name]
        others = {name: where for name, where in names[tie.person].items() if name != tie.name}
        # A name that was doubted anyway, such as one over a guest's shoulder, does not tell against a plain one.
        rivals = [where for name, where in others.items() if banner.doubt or tie.person in plain[name]]
        if banner.doubt and plain[tie.name] and tie.person not in plain[tie.name]:
            return banner._replace(refusal="another voice has that name with less doubt")
        if any(len(where) > len(own) for where in rivals) or (
            banner.doubt and any(tie.person in plain[name] for name in others)
        ):
            return banner._replace(refusal="the voice has another name with less doubt")
        doubts = {
            "the voice has other names too": len(own) <= sum(map(len, rivals)) or any(own & where for where in rivals),
            "the voice is mostly heard without it": len(programmes_of[tie.person]) >= REGULAR * len(own),
            "the name was never read exactly": tie.name not in spelt,
        }
        return banner._replace(doubt=banner.doubt or first_cause(doubts))

    return [tie if tie.banner.refusal else tie._replace(banner=weighed(tie)) for tie in ties]


def sightings_of(ties: list[Tie]) -> list[Sighting]:
    """One voice for each name in each programme: the least doubted, then the most named, then the last to speak."""
    groups: dict[tuple[str, str], list[Tie]] = defaultdict(list)
    named: dict[tuple[str, str], set[str]] = defaultdict(set)
    for tie in ties:
        if not tie.banner.refusal:
            groups[tie.name, tie.recording].append(tie)
            named[tie.name, tie.person].add(tie.recording)

    def merit(tie: Tie) -> tuple[bool, int]:
        return not tie.banner.doubt, len(named[tie.name, tie.person])

    sightings = []
    for (speaker, recording), group in groups.items():
        best = max(reversed(group), key=merit)
        spans = support(span for tie in group if tie.banner.voice == best.banner.voice for span in tie.banner.spans)
        alone = all(tie.person == best.person or merit(tie) < merit(best) for tie in group)
        sure = alone and not best.banner.doubt
        sightings.append(Sighting(speaker=speaker, recording=recording, spans=tuple(spans), sure=sure))
    return sightings
