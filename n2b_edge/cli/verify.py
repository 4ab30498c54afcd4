"""`n2b-edge verify`."""

from pathlib import Path
from typing import Annotated

import typer

from n2b_edge.cli.output import Output


def run(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `export` wrote.")],
    cpu: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Run as this CPU; may be repeated. cortex-a53, cortex-a72, cortex-a76, cortex-a7, arm1176, cortex-m0, "
            "cortex-m4, cortex-m33, rv32imc, lx106, host, or all for each of the target's.  "
            "[default: the target's first]",
        ),
    ] = None,
) -> None:
    """Build an export, run it as its target, and compare its answers with the host's, bit for bit."""
    from firmware_export.verify.verify import verify

    Output("part", "cpu", "run", "kernels", "result").write(
        (passed.part, passed.cpu, passed.how, " ".join(passed.kernels), "ok") for passed in verify(folder, cpu or ())
    )
