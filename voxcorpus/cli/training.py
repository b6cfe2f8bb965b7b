"""`train` and `enhance`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import voxcorpus
from voxcorpus.cli import options as shared
from voxcorpus.cli.output import clock, counted, print_json, print_table, progress_bars, say
from voxcorpus.cli.reports import show_notes
from voxcorpus.cli.summary import short

app = typer.Typer()

Sounds = Annotated[
    Path | None, Option(metavar="DIR", help="Holds the folders noise, music and rooms. Default: simulated ones.")
]


@app.command()
def train(
    release: shared.Release,
    out: Annotated[Path, Option(metavar="DIR", help="For model.onnx. A run that is there goes on.")],
    recipe: Annotated[
        str | None, Option(metavar="NAME|FILE", help="laptop (default), shanerun-1, -2 or -3, xvector, or a TOML file.")
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="Instead of the recipe's.")] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Instead of epochs; 0 gives the untrained network.")] = None,
    minutes: Annotated[float | None, Option(metavar="N", help="Stop once these have passed.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Instead of the recipe's.")] = None,
    sounds: Sounds = None,
    json: shared.Json = False,
) -> None:
    """Train an embedder on a release (extra `train`)."""
    changes = {"epochs": epochs, "steps": steps, "minutes": minutes, "seed": seed}
    with progress_bars() as watcher:
        run = voxcorpus.train(release, out, recipe=recipe, sounds=sounds, watcher=watcher, **changes)
    if json:
        return print_json(run)
    say(f"\n{run.recipe.network}, {run.parameters:,} parameters", bold=True)
    say(f"  Learnt from {run.clips} clips of {run.speakers} speakers ({run.hours:.2f} hours)")
    say(f"  {counted(run.steps, 'step')} in {clock(run.seconds)} on {run.device}, ", nl=False)
    say(f"{run.crops_per_second:.0f} crops a second, {run.busy:.0f}% busy")
    if (eer := run.exported.eer) is not None:
        interval = " (95% interval {:.2f} to {:.2f})".format(*run.eer_interval) if run.eer_interval else ""
        say(f"  EER on {run.held_out_speakers} held-out speakers: {eer:.2f}%{interval} ", nl=False)
        say(f"at step {run.exported.step}; untrained, {run.curve[0].eer:.2f}%")
    show_notes(run.notes)
    say(f"  Use it with --embedder {short(run.model)}. The curve is {short(run.plot)}", fg="green")


@app.command()
def enhance(
    release: shared.Release,
    out: Annotated[Path, Option(metavar="DIR", help="A new folder, for scse.onnx and seda.onnx.")],
    embedder: shared.Embedder = None,
    sounds: Sounds = None,
    seed: Annotated[int, Option(metavar="N", min=0)] = 0,
    cache: Annotated[Path | None, Option(metavar="DIR", help="For vectors. Default: your cache folder.")] = None,
    models: shared.Models = None,
    json: shared.Json = False,
) -> None:
    """Train enhancers of an embedder's far-field vectors (extra `train`)."""
    with progress_bars() as watcher:
        made = voxcorpus.enhance(
            release, out, embedder=embedder, sounds=sounds, seed=seed, cache=cache, models=models, watcher=watcher
        )
    if json:
        return print_json(made)
    say(f"\nEnhancers for {made.embedder}, from {made.pairs} pairs of {made.speakers} speakers", bold=True)
    if made.eer:
        say(f"  EER % on {made.held_out_speakers} held-out speakers:")
        rows = [(method, *eers.values()) for method, eers in made.eer.items()]
        print_table(["enhancement", *made.eer["none"]], rows, indent="    ")
    show_notes(made.notes)
    say(f"  Test them with: voxcorpus evaluate robustness RELEASE --enhancers {short(made.folder)}", fg="green")
