"""Planning a study, and enrolling people."""

import json
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

import pytest
from icalendar import Calendar

import voxcorpus
from tests.lab import states
from tests.readycut import read_rows


def test_the_default_plan_is_the_papers(command):
    plan = json.loads(command("study", "plan", "--start", "2030-01-07", "--ics", "plan.ics", "--json").stdout)
    days = [{key: date.fromisoformat(visit[key]) for key in ("date", "earliest", "latest")} for visit in plan]
    gaps = [(b["date"] - a["date"]).days for a, b in pairwise(days)]
    assert gaps == [7] * 3 + [30] * 4 + [61] * 3 + [122] * 3 + [183] * 2
    assert [visit["number"] for visit in plan] == list(range(1, 17))
    for gap, visit in zip(gaps, days[1:], strict=True):
        assert visit["latest"] - visit["date"] == visit["date"] - visit["earliest"] == timedelta(gap // 4)
    assert [event.start for event in Calendar.from_ical(Path("plan.ics").read_bytes()).events] == [
        d["date"] for d in days
    ]
    assert 'preset = "study"' in Path("my-corpus/corpus.toml").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "Summer 2030-07-01 to 2030-08-31\n\n2030-01-21",
        "From;To;What\n01/07/2030;31/08/2030;Summer\n21/01/2030;;Fair",
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART;VALUE=DATE:20300701\nDTEND;VALUE=DATE:20300901\nEND:VEVENT\n"
        "BEGIN:VEVENT\nDTSTART;VALUE=DATE:20290121\nRRULE:FREQ=YEARLY;COUNT=2\nEND:VEVENT\nEND:VCALENDAR",
    ],
)
def test_sessions_and_their_windows_keep_clear_of_holidays(text):
    Path("holidays.txt").write_text(text)
    plan = voxcorpus.study_plan("2030-01-07", holidays="holidays.txt")
    assert plan == voxcorpus.study_plan(holidays=["2030-07-01..2030-08-31", "2030-01-21"])
    assert (len(plan), plan[2].date, plan[8].date) == (16, date(2030, 1, 22), date(2030, 9, 1))
    for day in (day for visit in plan for day in (visit.earliest, visit.date, visit.latest)):
        assert not date(2030, 7, 1) <= day <= date(2030, 8, 31)
        assert day != date(2030, 1, 21)


@pytest.mark.parametrize("rule", ["RRULE:COUNT=2", "RRULE:FREQ=YEARLY\nRRULE:FREQ=MONTHLY"])
def test_a_calendar_with_a_wrong_rule_is_named(rule):
    Path("a.ics").write_text(f"BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20300121\n{rule}\nEND:VEVENT\nEND:VCALENDAR")
    with pytest.raises(voxcorpus.UnreadableFile, match=r"a\.ics is a damaged calendar"):
        voxcorpus.study_plan("2030-01-07", holidays="a.ics")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start": "03/04/2030"}, "day from the month"),
        ({"start": "2030-03"}, "not one day"),
        ({"start": "2030-03-04", "intervals": "1w,0d"}, "'0d'"),
        ({"start": "2030-03-04", "holidays": "2030-08-01..2030-07-01"}, "the first and then the last"),
        ({"start": "2030-03-04", "holidays": "2030-08-01..9999-12-31"}, "check the year"),
    ],
)
def test_a_bad_plan_starts_nothing(options, cause):
    with pytest.raises(voxcorpus.InvalidValue, match=cause):
        voxcorpus.study_plan(**options)
    assert not Path("my-corpus").exists()


def test_joining_where_there_is_no_study_leaves_no_folder():
    with pytest.raises(voxcorpus.NotFound, match="no study"):
        voxcorpus.study_join("Ana Brânz", consent="signed")
    assert not Path("my-corpus").exists()


def test_a_study_does_not_take_over_another_corpus(imported):
    with pytest.raises(voxcorpus.Refused, match="folder of its own"):
        voxcorpus.study_plan("2030-01-07")


def test_joining_takes_consent_and_for_a_minor_a_guardian():
    voxcorpus.study_plan("2024-01-08")
    Path("people.csv").write_text(
        "Name;Sex;Born;Consent;Phone;Start\n张伟;m;13/05/2001;signed;555 0101;\nIda Quill;f;2009;signed;;2024-03-04\n"
        "Bo Quill;m;1980;no;;\n章伟;m;13/05/2001;signed;;"
    )
    with pytest.raises(voxcorpus.Refused, match=r"(?s)row 3: guardian.*row 4: consent.*row 5: name"):
        voxcorpus.study_join(roster="people.csv")
    assert not voxcorpus.study_status().participants
    (ida,) = voxcorpus.study_join("Ida Quill", gender="f", born=2009, consent="yes", guardian="Bo", start="2024-03-04")
    assert "quill" not in ida.id
    assert voxcorpus.study_join("ida quill", contact="555 0102")[0].id == ida.id
    own = voxcorpus.study_plan(participant="Ida Quill", calendar="ida.ics")
    assert [visit.date for visit in own[:2]] == [date(2024, 3, 4), date(2024, 3, 11)]
    assert "Quill" not in Path("ida.ics").read_text()
    assert states("2024-03-10")["Ida Quill"][:3] == ["missed", "due", "later"]


def test_each_session_has_the_fixed_words_and_new_ones_five_times():
    voxcorpus.study_plan("2024-01-08")
    Path("text.txt").write_text("1. One sentence.\n2. =Another")
    Path("words.txt").write_text("\n".join(f"word{n}" for n in range(85)))
    voxcorpus.study_prompts("text.txt", words="words.txt", as_is=True, script="script.csv")
    texts = [[row["text"] for row in read_rows("script.csv") if row["session"] == str(n)] for n in range(1, 17)]
    assert {len(own) for own in texts} == {2 + 10 * 5}
    assert set(texts[0]) & set(texts[15]) == {"One sentence.", "'=Another", *(f"word{n}" for n in range(5))}
    assert len({text for own in texts for text in own}) == 2 + 85
