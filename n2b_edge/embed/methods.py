"""The table of embedding methods. A method's module is imported only when it is used, so that `--help` is quick."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from firmware_export.errors import N2BError
from n2b_edge.embed.settings import Node2BinarySettings, RefinedSettings, Settings, SkipGramSettings

if TYPE_CHECKING:
    from n2b_edge.embed.embedding import Method


@dataclass(frozen=True)
class Entry:
    home: str  # module:name of its Method, in this package
    settings: type[Settings]
    has_floats: bool = True


METHODS = {
    "refined": Entry("refined:embed", RefinedSettings),
    "node2binary": Entry("node2binary:embed", Node2BinarySettings, has_floats=False),
    "deepwalk": Entry("hierarchical:deepwalk", SkipGramSettings),
    "line": Entry("hierarchical:line", SkipGramSettings),
    "harp-deepwalk": Entry("hierarchical:harp_deepwalk", SkipGramSettings),
    "harp-line": Entry("hierarchical:harp_line", SkipGramSettings),
    "hybrid-deepwalk": Entry("hierarchical:hybrid_deepwalk", SkipGramSettings),
    "hybrid-line": Entry("hierarchical:hybrid_line", SkipGramSettings),
}


def check_settings(name: str, settings: Mapping[str, Any]) -> None:
    if name not in METHODS:
        raise N2BError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    known = [field.name for field in fields(METHODS[name].settings)]
    for setting in settings:
        if setting not in known:
            offered = ", ".join(known).replace("_", "-")
            raise N2BError(f"the method {name} has no setting {setting.replace('_', '-')}; it has {offered}")
    METHODS[name].settings(**settings)


def load_method(name: str) -> "Method":
    return pkgutil.resolve_name(f"n2b_edge.embed.{METHODS[name].home}")
