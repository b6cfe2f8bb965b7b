"""What people type for a source, on any system."""

from pathlib import Path
from unicodedata import normalize

import pytest

from corpus.sources import captions_beside, links_apart, public_name, request_for
from schemas.errors import InvalidValue

A, B = "https://example.org/a,1", "https://example.org/b"


@pytest.mark.parametrize("text", [f"{A}\n{B}", f"{A},{B}", f" {A}, \r\n{B};", f"{A} | {B}"])
def test_links_are_told_apart(text):
    assert links_apart(text) == [A, B]


def test_a_comma_after_a_link_is_no_part_of_it():
    assert [each.location for each in request_for("Ana", [f"{A},", B], person={}, occasion={}).sources] == [A, B]


@pytest.mark.parametrize("name", [A, "talks/one.MP4"])
def test_a_source_is_not_taken_for_a_name(name):
    with pytest.raises(InvalidValue, match="name first"):
        request_for(name, [B], person={}, occasion={})


@pytest.mark.parametrize("source", ["/home/ana/talk.mp4", r"C:\Users\ana\talk.mp4", r"\\server\ana\talk.mp4"])
def test_no_systems_folders_are_made_public(source):
    assert public_name(source) == "talk.mp4"


def test_captions_are_found_where_accents_are_listed_apart():
    (captions := Path(normalize("NFD", "Inês.pt.srt"))).touch()
    assert captions_beside(Path(normalize("NFC", "Inês.mp4")), None) == (captions, "pt")
