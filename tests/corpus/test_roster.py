"""Rosters as people save them."""

import csv
from datetime import date

import openpyxl
import pytest

from corpus.roster import read_roster
from corpus.tables import to_csv
from schemas.errors import InvalidValue, UnreadableFile

A, B, C = (f"https://example.org/watch?v={key}" for key in "abc")
CLEAN = f"""name,gender,born,source,recorded
João Exemplo,m,1985-02-25,{A},2019-04-03
João Exemplo,m,1985-02-25,{B},2021
Inês Amostra,f,1990-11-03,{C},
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "roster.csv").write_text(text, encoding)
    return read_roster(tmp_path / "roster.csv")


def test_rows_of_one_person_become_one_request(tmp_path):
    first, second = read(tmp_path, CLEAN)
    assert (first.speaker.id, first.speaker.born, second.speaker.gender) == ("joao-exemplo", "1985-02-25", "f")
    assert [(source.location, source.occasion.recorded) for source in first.sources] == [(A, "2019-04-03"), (B, "2021")]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_portuguese_excel_export_gives_the_same(tmp_path, encoding):
    saved = f"""Turma de 2026;;;;;\r
;;;;;\r
NOME; Género ;Data de nascimento;Link;Data;Notas\r
João Exemplo;Masculino;25/02/1985;{A};03/04/2019;"boa; longa"\r
;;;{B};2021;\r
;;;;;\r
Inês Amostra;F;3 de novembro de 1990;{C};-;\r
"""
    assert read(tmp_path, saved, encoding) == read(tmp_path, CLEAN)


def test_a_spreadsheet_with_real_dates_gives_the_same(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    sheet.append(["Name", "Sex", "Date of birth", "URL", "Recording date"])
    sheet.append(["João Exemplo", "M", date(1985, 2, 25), A, date(2019, 4, 3)])
    sheet.append([None, None, None, B, 2021])
    sheet.append(["Inês Amostra", "female", date(1990, 11, 3), C])
    book.save("roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx") == read(tmp_path, CLEAN)


def test_every_bad_row_is_reported_at_once(tmp_path):
    with pytest.raises(InvalidValue) as error:
        read(tmp_path, f"name,born,source\nAna,03/04/1985,{A}\nRui,1980,{B}\nRui,1981,{C}\n")
    assert "row 2: born: '03/04/1985' does not tell the day from the month" in str(error.value)
    assert "row 4: born: 1981 here, but 1980" in str(error.value)


def test_a_table_without_the_needed_columns_says_which(tmp_path):
    with pytest.raises(UnreadableFile, match="name and search or source"):
        read(tmp_path, "who,what\nAna,x\n")


def test_written_tables_hold_no_formulas():
    rows = list(csv.reader(to_csv([{"text": '=HYPERLINK("x")', "score": -1.5}], ["text", "score"]).splitlines()))
    assert rows[1] == ['\'=HYPERLINK("x")', "-1.5"]


def test_two_names_that_only_sound_alike_are_not_one_person(tmp_path):
    with pytest.raises(InvalidValue, match="row 3: name: 章伟 would share the id zhang-wei with 张伟"):
        read(tmp_path, f"name,source\n张伟,{A}\n章伟,{B}\n")
    people = read(tmp_path, f"name,source\n张伟,{A}\n章伟 2,{B}\nZhang Wei,{C}\nCon,{C}\n")
    assert [(each.speaker.id, len(each.sources)) for each in people] == [
        ("zhang-wei", 2),
        ("zhang-wei-2", 1),
        ("con_", 1),
    ]


def test_paths_as_windows_writes_them_are_found(tmp_path):
    (tmp_path / "a\\b.mp3").touch()
    (request,) = read(tmp_path, 'name,source,reference\nAna,"""talks\\one.mp3""",voice\\ana.wav\n,a\\b.mp3,\n')
    assert [source.location for source in request.sources] == [f"{tmp_path}/talks/one.mp3", f"{tmp_path}/a\\b.mp3"]
    assert request.references == (tmp_path / "voice" / "ana.wav",)
