"""Writing files so that nothing is lost."""

import os
import secrets
from pathlib import Path

from firmware_export.errors import N2BError


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace `path` in one step: after a crash or a full disk it is the old file or the new, never a part."""
    target = Path(path)
    if target.exists() and not target.is_file():  # a pipe or a device must not be renamed over
        target.write_bytes(content)
        return
    target = target.resolve()
    draft = target.with_name(f".n2b-{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():  # a model reveals its graph, so a private file stays private
                draft.chmod(target.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def check_output(output: Path, *inputs: Path | None) -> None:
    """Refuse, before any work, an output file that cannot be written or that is one of the inputs."""
    if output.is_dir():
        raise N2BError(f"{output} is a folder; name a file to write")
    if not output.resolve().parent.is_dir():
        raise N2BError(f"cannot write {output}: the folder {output.parent} does not exist")
    for source in inputs:
        if source is not None and output.is_file() and _is_read_from(output, source):
            raise N2BError(f"writing {output} would replace an input; choose another output")


def check_not_piped(output: Path, signature: bytes, *inputs: Path | None) -> None:
    """A pipe hides which file it comes from, so only a file of the output's own kind may be replaced."""
    if any(str(source) == "-" for source in inputs) and output.is_file():
        with output.open("rb") as file:
            if file.read(len(signature)) not in (signature, b""):
                raise N2BError(f"{output} is another kind of file, and may be the input; remove it, or choose another")


def _is_read_from(file: Path, source: Path) -> bool:
    """The source - is standard input, which the shell may have opened on any file."""
    try:
        return os.path.samestat(file.stat(), os.fstat(0) if str(source) == "-" else source.stat())
    except OSError:  # a missing source is for its reader to report
        return False
