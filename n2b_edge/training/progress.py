"""Reporting progress, and what the command shows while it trains."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event

from n2b_edge.embed.embedding import Progress


def part(progress: Progress, start: float, end: float) -> Progress:
    """For a stage that takes the whole from `start` to `end`."""
    return lambda done: progress(start + (end - start) * done)


class _CompileNotice(event.Listener):
    """numba reports a compilation only when its cache has missed."""

    told = False

    def on_start(self, _: event.Event) -> None:
        if not self.told:
            self.told = True
            start = "\r\x1b[K" if sys.stderr.isatty() else ""
            print(f"{start}compiling for this CPU, once; later runs skip these seconds", file=sys.stderr, flush=True)

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def shown(title: str) -> Iterator[Progress | None]:
    """A bar on a terminal and none elsewhere; in both, a line if code has to be compiled."""
    with event.install_listener("numba:compile", _CompileNotice()):
        if not sys.stderr.isatty():
            yield None
            return
        from tqdm import tqdm

        layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
        with tqdm(total=1.0, desc=title, bar_format=layout, leave=False, miniters=0) as bar:
            yield lambda done: bar.update(min(done, 1.0) - bar.n)
