"""People's words on single clips."""

from collections.abc import Sequence
from pathlib import Path

from corpus.store import Store
from schemas.decisions import Correction, Verdict
from schemas.errors import InvalidValue, NotFound
from schemas.results import Clip, Excerpt

GROUNDS = ("wrong-speaker", "overlap", "background", "clipping", "telephone", "unfit")


def judge_clips(store: Store, clips: Sequence[Excerpt], reason: str | None, *, sampled: bool = False) -> None:
    """Reject them for this reason, or with none accept them."""
    if reason not in (None, *GROUNDS):
        raise InvalidValue(f"reason: {reason!r} is not one of {', '.join(GROUNDS)}")
    said = {"accept": reason is None, "reason": reason, "sampled": sampled}
    store.decide([Verdict.checked(speaker=c.speaker, recording=c.recording, span=c.span, **said) for c in clips])


def correct_text(store: Store, clips: Sequence[Excerpt], text: str) -> None:
    if len(clips) != 1:
        raise InvalidValue(f"A text is for one clip, and that is {len(clips)}.")
    (clip,) = clips
    store.decide(
        [Correction(speaker=clip.speaker, recording=clip.recording, span=clip.span, text=" ".join(text.split()))]
    )


def clips_meant(targets: Sequence[str], clips: Sequence[Clip], store: Store) -> list[Clip]:
    """A session stands for those of its clips that the rules have not refused."""
    meant = []
    for target in targets:
        speaker, _, name = target.rpartition("/")
        file = Path(target).absolute().as_posix()
        paths = {Path(target).as_posix(), file.removeprefix(f"{store.root.as_posix()}/")}
        found = [
            clip
            for clip in clips
            if clip.path in paths
            or (speaker in ("", clip.speaker) and name == clip.clip)
            or (speaker in ("", clip.speaker) and name == clip.session and (clip.status != "rejected" or clip.judged))
        ]
        if not found:
            raise NotFound(f"{target!r} is no clip or session here. `voxcorpus list clips` shows their ids.")
        if len(owners := sorted({clip.speaker for clip in found})) > 1:
            raise InvalidValue(f"Say whose {name} is meant: {' or '.join(f'{owner}/{name}' for owner in owners)}")
        meant += found
    return meant
