"""Which of a release's clips are learnt from, and which speakers are held out to validate on."""

from collections import defaultdict
from itertools import chain, islice, zip_longest

import numpy as np

from annotations.samples import Floats
from corpus.baselines.backends import cosines
from corpus.baselines.clipsets import clips_of_release
from corpus.baselines.metrics import Curve, intervals
from corpus.baselines.systems import Trials
from corpus.baselines.verification import FEWEST_RESAMPLED, FEWEST_TARGETS
from corpus.releases.reader import Release, read_lines
from corpus.statistics import by_speaker
from schemas.errors import Unsupported
from schemas.release import Row

MOST_HELD_OUT = 100  # speakers to validate on, since it is done again and again
MOST_OF_EACH = 10  # clips of each of them


class Material:
    """Only the train set is learnt from, less the val and test speakers of the speaker-disjoint protocol. So both of
    the release's protocols stay fair tests of the model, and the test set is never heard at all."""

    def __init__(self, release: Release, *, use_test_speakers: bool) -> None:
        release.require_audio()
        self.clips, self.notes = clips_of_release(release), []
        val, test = (
            set(by_speaker(read_lines(release.root / "protocols" / "speaker-disjoint" / f"{split}.csv", Row)))
            for split in ("val", "test")
        )
        train = by_speaker(self.clips.split("train"))
        if len(train) < 2:
            raise Unsupported(f"training takes two speakers, and the train set of {release.root} has {len(train)}")
        heard = by_speaker(self.clips.split("train") + self.clips.split("val"))
        if not Pairs([row for key in val for row in heard.get(key, [])]).usable and not use_test_speakers:
            val |= test
            self.notes.append("The speaker-disjoint val set is too small to validate on, so its test speakers join it.")
        barred = val if use_test_speakers else val | test
        if len(train.keys() - barred) < 2:
            val, barred, self.notes = set(), set(), ["There are too few speakers to hold any out, so all are learnt."]
        self.speakers = [rows for key, rows in sorted(train.items()) if key not in barred]
        held_out = sorted(val & heard.keys(), key=lambda key: (-len({row.session for row in heard[key]}), key))
        self.pairs = Pairs([row for key in held_out[:MOST_HELD_OUT] for row in spread(heard[key], MOST_OF_EACH)])
        if not self.pairs.usable:
            self.pairs = Pairs([])
            self.notes.append("Validation takes two held-out speakers, so there was none.")
        elif not self.pairs.across_sessions:
            self.notes.append("Few held-out speakers have two sessions, so pairs within one count and flatter the EER.")

    def marks(self) -> tuple[str, ...]:
        """For a model's `Card`."""
        return tuple(sorted(self.clips.hashes.get(rows[0].path, "") for rows in self.speakers))


class Pairs:
    """Every pair of these clips, but for those of one session unless too few targets would be left."""

    def __init__(self, rows: list[Row]) -> None:
        speakers, sessions = np.array([row.speaker for row in rows]), np.array([row.session for row in rows])
        first, second = np.triu_indices(len(rows), 1)
        apart, same = sessions[first] != sessions[second], speakers[first] == speakers[second]
        self.across_sessions = (apart & same).sum() >= FEWEST_TARGETS
        kept = apart | (not self.across_sessions)
        self.trials = Trials([[row] for row in rows], rows, first[kept], second[kept], same[kept])
        self.rows, self.speakers, self.usable = rows, len(set(speakers)), same[kept].any() and not same[kept].all()

    def cosines(self, vectors: Floats) -> Floats:
        return cosines(self.trials.sides(vectors, vectors))

    def eer(self, scores: Floats) -> float:
        return Curve(scores, self.trials.is_target).eer()

    def interval(self, scores: Floats) -> tuple[float, float] | None:
        speakers = self.trials.numbered_speakers(FEWEST_RESAMPLED)
        return intervals(scores, *speakers)["eer"] if speakers else None


def spread(rows: list[Row], count: int) -> list[Row]:
    """At most `count` clips, from each session in turn."""
    sessions = defaultdict(list)
    for row in rows:
        sessions[row.session].append(row)
    return list(islice(filter(None, chain.from_iterable(zip_longest(*sessions.values()))), count))
