"""Binary node embeddings and link scoring for battery-powered devices.

model = n2b_edge.train("edges.csv")
model.recommend("ann", k=10)
"""

import importlib
from typing import TYPE_CHECKING, Any

from firmware_export.errors import N2BError, NodeIndexError, UnknownNodeError

if TYPE_CHECKING:
    from n2b_edge.exporting import export
    from n2b_edge.model import Model, load
    from n2b_edge.readers.read import read_graph
    from n2b_edge.training.train import train

__all__ = ["Model", "N2BError", "NodeIndexError", "UnknownNodeError", "export", "load", "read_graph", "train"]

# Imported on first use: scoring should not wait for the trainer's libraries, nor the command line for numpy.
_HOMES = {
    "Model": "model",
    "export": "exporting",
    "load": "model",
    "read_graph": "readers.read",
    "train": "training.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'n2b_edge' has no attribute {name!r}")
    return getattr(importlib.import_module(f"n2b_edge.{_HOMES[name]}"), name)
