"""What every exporter is given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from firmware_export.exporters.rendering import render
from firmware_export.model.budget import name_form
from firmware_export.model.file import ModelFile
from firmware_export.runtime.n2b import HAS_LINKS
from firmware_export.toolchains.boards import Target

_LONGEST_EXAMPLE = 40


@dataclass(frozen=True)
class Bundle:
    file: ModelFile  # after any budget
    names: Sequence[str] | None  # the nodes' own, even where `file` has left them out
    target: Target
    prefix: str
    golden: bytes

    def render(self, template: str, **values: object) -> bytes:
        form, pair = name_form(self.file), self._example_pair
        names = [self.names[node] for node in pair] if self.names and form != "none" else []
        return render(
            template,
            **vars(self),
            name_form=form,
            side=self.file.notes.get("side"),
            has_links=bool(self.file.runtime.parts & HAS_LINKS),
            example_node=pair[0],
            example_target=pair[1],
            example_name=names[0] if names else None,
            example_pair=[name if _is_plain(name) else "NAME" for name in names] or [f"@{node}" for node in pair],
            **values,
        )

    @cached_property
    def _example_pair(self) -> tuple[int, int]:
        """Two well-linked nodes, with names that are easy to type if there are any."""
        popular, sides = (~self.file.biases).argsort(kind="stable"), self.file.sides
        popular = popular[self.file.live[popular]]
        source = self._first_plain(popular if sides is None else popular[sides[popular] == 0])
        return source, self._first_plain(popular[popular != source] if sides is None else popular[sides[popular] == 1])

    def _first_plain(self, nodes: NDArray[np.intp]) -> int:
        first = nodes[:100].tolist() or [0]
        return next((node for node in first if self.names and _is_plain(self.names[node])), first[0])


def _is_plain(name: str) -> bool:
    return len(name) <= _LONGEST_EXAMPLE and re.fullmatch(r"\w[\w .@:/-]*", name) is not None
