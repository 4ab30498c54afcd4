class N2BError(ValueError):
    """A mistake in what the caller supplied. The message names the cause and the remedy."""


class UnknownNodeError(N2BError, KeyError):
    """A name that the model does not know."""


class NodeIndexError(N2BError, IndexError):
    """A node index out of range."""
