import sys
from pathlib import Path
from typing import Annotated

import typer

from firmware_export.runtime import n2b
from n2b_edge.cli.options import DEFAULT_MODEL, ModelPath


def run(
    patch: Annotated[Path, typer.Argument(metavar="PATCH", help="A patch from `n2b-edge diff`.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The new model.")],
    model: ModelPath = DEFAULT_MODEL,
) -> None:
    """Apply a patch to a model, as a device would, and write the result beside it."""
    from firmware_export.files import check_output, write_file

    check_output(output, model, patch)
    result = n2b.Model(model).patched(patch.read_bytes())
    write_file(output, result)
    print(f"wrote {output}: {len(result):,} bytes", file=sys.stderr)
