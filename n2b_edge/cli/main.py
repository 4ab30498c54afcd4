"""The `n2b-edge` entry point: gathers the commands and turns a user's mistake into a line or two."""

import atexit
import gc
import importlib
import signal
import sys

import typer

from firmware_export.errors import N2BError

# Each is a module here with a `run` function, whose docstring is its help.
COMMANDS = (
    "inspect",
    "train",
    "score",
    "recommend",
    "similar",
    "check",
    "learn",
    "classify",
    "evaluate",
    "export",
    "report",
    "verify",
    "diff",
    "patch",
)


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(help="Link scoring for small devices: train binary node codes, then export them.")(lambda: None)
    # Loading only the command that was asked for keeps start-up short.
    for name in [name for name in COMMANDS if [name] == arguments[:1]] or COMMANDS:
        run = importlib.import_module(f"n2b_edge.cli.{name}").run
        summary = (run.__doc__ or "").partition(".")[0] + "."  # or the list of commands cuts it short
        app.command(name, short_help=summary)(run)
    return app


def main() -> None:
    # Libraries make many objects as they load. Searching them for cycles, then and at exit, takes half a second.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # end quietly under `| head`
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind, so that drafts are removed
    sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]  # the same bytes on any system
    try:
        build_app(sys.argv[1:])(prog_name="n2b-edge")
    except N2BError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except MemoryError:
        sys.exit("error: out of memory; use fewer --bits or a smaller graph")
