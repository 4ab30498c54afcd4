"""`n2b-edge export`."""

import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from n2b_edge.cli.options import DEFAULT_MODEL, KeepLinks, ModelPath, NameForm


def run(
    target: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="rpi (64-bit), rpi32, rpi-zero, pico, cortex-m4, esp32-c3, esp32, c, onnx or npz."
        ),
    ],
    model: ModelPath = DEFAULT_MODEL,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.  [default: n2b-TARGET]")
    ] = None,
    budget: Annotated[
        str | None,
        typer.Option(
            metavar="SIZE",
            help="The most bytes for the whole model, as 256KiB, 1.5MB or 200k.  "
            "[default: what a microcontroller's flash has room for]",
        ),
    ] = None,
    side: Annotated[
        str | None,
        typer.Option(
            metavar="left|right",
            help="Write one side of a bipartite model, such as the items, and nothing of the other.",
        ),
    ] = None,
    names: NameForm = "full",
    links: KeepLinks = True,
    prefix: Annotated[str, typer.Option(metavar="NAME", help="Starts the model's names in C.")] = "n2b",
    prebuilt: Annotated[bool, typer.Option(help="For a Pi, add a ready program if a cross-compiler is here.")] = True,
) -> None:
    """Write a folder that runs the model on a board, in C, in ONNX or in numpy."""
    from n2b_edge.exporting import export

    done = export(
        model, target, output, side=side, budget=budget, names=names, links=links, prefix=prefix, prebuilt=prebuilt
    )
    for note in done.notes:
        print(f"note: {note}", file=sys.stderr)
    file = done.file
    print(f"wrote {done.folder}: {file.live.sum():,} nodes at {file.bits} bits, {file.size:,} bytes", file=sys.stderr)
    print(
        f"next: read {done.folder / 'README.md'}, or run: n2b-edge verify {_as_typed(done.folder)}",
        file=sys.stderr,
    )


def _as_typed(path: Path) -> str:
    return subprocess.list2cmdline([path]) if sys.platform == "win32" else shlex.quote(str(path))
