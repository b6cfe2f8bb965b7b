"""Counting a corpus or a release, with Table 1 of the VoxCeleb-PT paper: speakers by age range and gender."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, median, median_low

from schemas.release import Row
from schemas.results import Clip, Results
from schemas.statistics import AgeRow, Spread, Statistics

AGE_RANGES = (">=70", "60-69", "50-59", "40-49", "30-39", "20-29")


def age_range(age: int | None) -> str:
    if age is None:
        return "unknown"
    return "<20" if age < 20 else AGE_RANGES[7 - min(age // 10, 7)]


def age_table(people: Iterable[tuple[str | None, int | None]]) -> tuple[AgeRow, ...]:
    """From each person's gender and age."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for gender, age in people:
        for row in (age_range(age), "total"):
            counts[row].update((gender or "unknown", "total"))
    rows = (*AGE_RANGES, *(row for row in ("<20", "unknown") if row in counts), "total")
    return tuple(
        AgeRow(ages=row, **{key: counts[row][key] for key in ("f", "m", "x", "unknown", "total")}) for row in rows
    )


def rows_in(results: Results) -> list[Row]:
    """A corpus's accepted clips, as a release would list them."""
    genders = {speaker.id: speaker.gender for speaker in results.speakers}
    sessions = {
        (s.speaker, s.session): {
            "gender": genders[s.speaker],
            "age": s.age,
            "date": s.date,
            "date_origin": s.date_origin,
        }
        for s in results.sessions
    }
    own = Row.model_fields.keys() & Clip.model_fields.keys() | {"duration"}
    return [
        Row(**sessions[clip.speaker, clip.session], **{key: getattr(clip, key) for key in own})
        for clip in results.clips
        if clip.path
    ]


def by_speaker(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Without the clips whose labels are hidden."""
    found = defaultdict(list)
    for row in rows:
        if row.speaker:
            found[row.speaker].append(row)
    return dict(found)


def statistics(rows: Sequence[Row]) -> Statistics:
    """A speaker counts once, at the age of their median clip."""
    speakers = by_speaker(rows).values()
    ages = ([row.age for row in own if row.age is not None] for own in speakers)
    return Statistics(
        speakers=len(speakers),
        sessions=len({row.session for row in rows if row.session}),
        utterances=len(rows),
        transcribed=sum(bool(row.text) for row in rows),
        hours=round(sum(row.duration for row in rows) / 3600, 4),
        ages=age_table(
            (own[0].gender, median_low(known) if known else None) for own, known in zip(speakers, ages, strict=True)
        ),
        duration_s=_spread([row.duration for row in rows]),
        minutes_per_speaker=_spread([sum(row.duration for row in own) / 60 for own in speakers]),
        sessions_per_speaker=_spread([len({row.session for row in own}) for own in speakers]),
    )


def _spread(values: Sequence[float]) -> Spread | None:
    if not values:
        return None
    least, middle, mean, most = (round(value, 2) for value in (min(values), median(values), fmean(values), max(values)))
    return Spread(least=least, median=middle, mean=mean, most=most)
