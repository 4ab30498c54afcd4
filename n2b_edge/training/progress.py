"""Reporting progress, and what the command shows while it trains."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from numba.core import event
from tqdm import tqdm

from n2b_edge.embed.embedding import Progress

Tell = Callable[[str], None]  # takes a line for the user


def part(progress: Progress, start: float, end: float) -> Progress:
    """For a stage that takes the whole from `start` to `end`."""
    return lambda done: progress(start + (end - start) * done)


class _CompileNotice(event.Listener):
    """numba reports a compilation only when its cache has missed."""

    def __init__(self, tell: Tell) -> None:
        self.tell, self.told = tell, False

    def on_start(self, compilation: event.Event) -> None:
        if self.told:
            return
        self.told = True
        if compilation.data["dispatcher"].stats.cache_path:
            self.tell("compiling for this CPU, once; later runs skip these seconds")
        else:
            self.tell("compiling for this CPU; to do that only once, set NUMBA_CACHE_DIR to a folder that is writable")

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def shown(title: str) -> Iterator[tuple[Progress, Tell]]:
    """A bar on a terminal and none elsewhere, and a way to print lines above it."""
    tell = partial(tqdm.write, file=sys.stderr)
    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
    with (
        event.install_listener("numba:compile", _CompileNotice(tell)),
        tqdm(total=1.0, desc=title, bar_format=layout, leave=False, miniters=0, disable=None) as bar,
    ):
        yield (lambda done: bar.update(min(done, 1.0) - bar.n)), tell
