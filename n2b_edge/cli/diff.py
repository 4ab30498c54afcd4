import sys
from pathlib import Path
from typing import Annotated

import typer


def run(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The model that the device has.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The model that it should have.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The patch.")] = Path("update.n2p"),
) -> None:
    """Write the patch that turns one model into another. It is small when NEW came from `train --from OLD`."""
    from firmware_export.files import check_output, write_file
    from firmware_export.model.file import ModelFile
    from firmware_export.model.patch import diff

    check_output(output, old, new)
    result = ModelFile.open(new)
    patch = diff(ModelFile.open(old), result)
    write_file(output, patch)
    print(f"wrote {output}: {len(patch):,} bytes, {len(patch) / result.size:.1%} of the new model", file=sys.stderr)
    if len(patch) >= result.size:
        print(f"the whole model is smaller than the patch: send {new} instead", file=sys.stderr)
