"""Replacing a file."""

from pathlib import Path

from corpus.atomic import write_text


def test_a_file_that_is_held_for_a_moment_is_replaced_after_it(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 2, Path.replace

    def as_on_windows(draft, path):
        if refusals:
            raise refusals.pop()
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    write_text(tmp_path / "log", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("log", "new")]
