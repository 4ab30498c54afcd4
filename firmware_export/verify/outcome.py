"""What verifying one part of an export comes to."""

from dataclasses import dataclass

from firmware_export.errors import N2BError


class VerifyError(N2BError):
    """The export does not answer as the host does."""


@dataclass(frozen=True)
class Passed:
    part: str  # what was run
    cpu: str
    how: str  # "native" or "emulated"
    kernels: tuple[str, ...] = ()
