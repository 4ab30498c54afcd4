"""The files under templates/: those that end in .j2 are filled in, the rest are copied."""

import shlex
import string
from pathlib import Path

import jinja2

TEMPLATES = Path(__file__).parent / "templates"
_PLAIN_IN_C = (string.ascii_letters + string.digits + "_ .-").encode()


def c_string(text: str) -> str:
    """A literal that holds `text`, in which nothing can end a comment or make a trigraph."""
    return '"' + "".join(chr(byte) if byte in _PLAIN_IN_C else f"\\{byte:03o}" for byte in text.encode()) + '"'


_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    undefined=jinja2.StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(c_string=c_string, shell=shlex.quote, python=repr)


def render(template: str, **values: object) -> bytes:
    return _environment.get_template(template).render(values).encode()


def copy_folder(template_folder: str, to: str = "") -> dict[str, bytes]:
    return {to + path.name: path.read_bytes() for path in sorted((TEMPLATES / template_folder).iterdir())}
