"""numba's `njit`, with its code cached on disk wherever there is a place for it."""

from collections.abc import Callable
from typing import Any

import numba


def njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # numba found no folder to write to, as in a read-only container
            return numba.njit(**options)(function)

    return decorate
