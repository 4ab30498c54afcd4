"""The table of embedding methods. A method's module is imported only when it is used."""

import importlib
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from firmware_export.errors import N2BError
from n2b_edge.embed.embedding import Method

# name: (module in this package, its Method). Each module also has a `Settings` dataclass.
METHODS = {
    "refined": ("refined", "embed"),
    "node2binary": ("node2binary", "embed"),
    "deepwalk": ("hierarchical", "deepwalk"),
    "line": ("hierarchical", "line"),
    "harp-deepwalk": ("hierarchical", "harp_deepwalk"),
    "harp-line": ("hierarchical", "harp_line"),
    "hybrid-deepwalk": ("hierarchical", "hybrid_deepwalk"),
    "hybrid-line": ("hierarchical", "hybrid_line"),
}


def load_method(name: str, settings: Mapping[str, Any] | None = None) -> Method:
    """The method, once it is known to take these settings with these values."""
    if name not in METHODS:
        raise N2BError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    home, function = METHODS[name]
    module = importlib.import_module(f"n2b_edge.embed.{home}")
    known = [field.name for field in fields(module.Settings)]
    for setting in settings or {}:
        if setting not in known:
            offered = ", ".join(known).replace("_", "-")
            raise N2BError(f"the method {name} has no setting {setting.replace('_', '-')}; it has {offered}")
    module.Settings(**settings or {})
    return getattr(module, function)
