"""Setting a corpus up, and correcting it. Each change is on disk before `wav/` and the tables follow it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpus.watcher import Watcher
from voxcorpus.arguments import Place, Several, listed, store_at
from voxcorpus.listing import clips, sessions, speakers

if TYPE_CHECKING:
    from corpus.computed import Computed
    from schemas.config import Config
    from schemas.results import Clip, Session, Standing


def init(
    corpus: Place | None = None,
    *,
    preset: str | None = None,
    language: str | None = None,
    embedder: Place | None = None,
    diarizer: str | None = None,
    pipeline: Place | None = None,
    asr: Place | None = None,
    models: Place | None = None,
    claims: Place | None = None,
    watcher: Watcher | None = None,
    **rules: Any,
) -> Config:
    """Start a corpus, or change the one that is there. `rules` are those of `corpus.toml`, such as `min_sessions=2`.

    `claims` names the file that a class will share, and writes the language and rules to it. That is for its curator.
    """
    from corpus.outputs import reconfigure
    from corpus.settings import configured

    store = store_at(corpus)
    chosen = {"embedder": embedder, "diarizer": diarizer, "pipeline": pipeline, "asr": asr, "folder": models}
    config = configured(store, preset=preset, language=language, rules=rules, models=chosen)
    if claims:
        from corpus.classwork.claims import publish_rules

        config = config.but(claims=str(Path(claims).absolute()))
        publish_rules(Path(claims), config)
    reconfigure(store, config, watcher)
    return config


def confirm(name: str, voice: str, *, same: bool = True, also: bool = False, corpus: Place | None = None) -> Standing:
    """Say that a voice is this speaker's, or with `same=False` that it is not. Nothing is analysed again.

    Naming the other party of a conversation corrects your earlier choice, unless `also` says that both are the speaker.
    """
    from corpus import edits

    with _changing(corpus) as computed:
        key = edits.confirm(computed, name, voice, same=same, also=also)
    return _standing(key, corpus)


def edit_speaker(speaker: str, /, *, corpus: Place | None = None, **changes: Any) -> Standing:
    """Set `name`, `gender`, `born`, `died`, `consent` or `collector`. None clears a field."""
    from corpus import edits

    with _changing(corpus) as computed:
        key = edits.edit_speaker(computed, speaker, changes)
    return _standing(key, corpus)


def edit_session(
    session: Place, *, speaker: str | None = None, corpus: Place | None = None, **changes: Any
) -> list[Session]:
    """Set `recorded`, `age`, `style`, `language`, `channel`, `licence` or `label`. None clears a field.

    A session is named by its id or any of its sources. `speaker` says whose age or style it is, where two share it.
    """
    from corpus import edits

    with _changing(corpus) as computed:
        key = edits.edit_session(computed, str(session), changes, speaker)
    return [each for each in sessions(corpus=corpus) if each.session == key]


def edit_clip(clip: Place, text: str, *, corpus: Place | None = None) -> Clip:
    """Give what is really said in a clip, named by its id or file. Its automatic text is kept, for `evaluate wer`."""
    from corpus import judging

    store = store_at(corpus).open()
    meant = judging.clips_meant([str(clip)], clips(corpus=corpus), store)
    judging.correct_text(store, meant, text)
    return _as_they_are_now(meant, corpus)[0]


def join_sessions(names: Several, *, corpus: Place | None = None) -> list[Session]:
    """Say that these sessions or sources are of one occasion. Returns the sessions that hold them now."""
    from corpus import edits

    with _changing(corpus) as computed:
        recordings = edits.join_sessions(computed, listed(names))
    return [each for each in sessions(corpus=corpus) if recordings & set(each.recordings)]


def split_sessions(names: Several, *, corpus: Place | None = None) -> list[Session]:
    """Make each of these sources a session of its own. Returns those, and what is left of their old sessions."""
    from corpus import edits

    with _changing(corpus) as computed:
        recordings = edits.split_sessions(computed, listed(names))
    return [each for each in sessions(corpus=corpus) if recordings & set(each.recordings)]


def join_speakers(names: Several, *, corpus: Place | None = None) -> list[Standing]:
    """Say that these speakers are one person, who keeps the first one's id."""
    return _relate(names, corpus, same=True)


def split_speakers(names: Several, *, corpus: Place | None = None) -> list[Standing]:
    """Say that these speakers are different people. It undoes a join, given the ids that they had."""
    return _relate(names, corpus, same=False)


def accept(targets: Several, *, corpus: Place | None = None) -> list[Clip]:
    """Say that clips are right. Each target is a clip's id or file, or `<speaker>/<clip or session>`."""
    return _judge(targets, None, corpus)


def reject(targets: Several, *, reason: str = "wrong-speaker", corpus: Place | None = None) -> list[Clip]:
    """Say that clips are wrong: `wrong-speaker`, `overlap`, `background`, `unfit`. Targets are as for `accept`."""
    return _judge(targets, reason, corpus)


def _relate(names: Several, corpus: Place | None, *, same: bool) -> list[Standing]:
    from corpus import edits

    with _changing(corpus) as computed:
        keys = edits.relate_speakers(computed, listed(names), same=same)
    return [standing for standing in speakers(corpus=corpus) if standing.id in keys]


def _judge(targets: Several, reason: str | None, corpus: Place | None) -> list[Clip]:
    from corpus import judging

    store = store_at(corpus).open()
    meant = judging.clips_meant(listed(targets), clips(corpus=corpus), store)
    judging.judge_clips(store, meant, reason)
    return _as_they_are_now(meant, corpus)


def _as_they_are_now(meant: list[Clip], corpus: Place | None) -> list[Clip]:
    """Reading them brings `wav/` into line."""
    keys = {(clip.speaker, clip.clip) for clip in meant}
    return [clip for clip in clips(corpus=corpus) if (clip.speaker, clip.clip) in keys]


@contextmanager
def _changing(corpus: Place | None) -> Iterator[Computed]:
    from corpus.computed import Computed
    from corpus.outputs import refresh

    computed = Computed(store_at(corpus).open())
    yield computed
    refresh(computed)


def _standing(key: str, corpus: Place | None) -> Standing:
    return next(standing for standing in speakers(corpus=corpus) if standing.id == key)
