"""The errors that users are meant to see. They live in the binding, which must also stand alone on a device."""

from firmware_export.runtime.n2b import N2BError, NodeIndexError, UnknownNodeError

__all__ = ["N2BError", "NodeIndexError", "UnknownNodeError"]
