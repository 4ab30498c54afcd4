"""Weights and times, from text or from typed columns."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from firmware_export.errors import N2BError
from n2b_edge.readers.arrow import to_numpy
from n2b_edge.readers.fields import shown

Where = Callable[[int], str]
MAX_WEIGHT = 1e28  # so that any number of repeats adds up within float32


def read_weights(values: pa.Array, where: Where) -> NDArray[np.float64]:
    weights = _cast(values, pa.float64())
    if weights is None:
        texts = _texts(values)
        # 1,234 alone may be either; a column that also has 0,5 or 12,25 has decimal commas.
        commas = not any("." in text for text in texts) and any(
            re.fullmatch(r"\d+,\d+", text) and not re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) for text in texts
        )
        weights = np.array([_number(text.replace(",", ".") if commas else text) for text in texts])
    remedy = "is not a number from 0 up, written like 1234.5; correct it, or leave out --weight"
    _check((weights >= 0) & (weights <= MAX_WEIGHT), values, where, "weight", remedy)
    return weights


def read_times(values: pa.Array, where: Where) -> NDArray[np.float64]:
    """Numbers as they are, and dates as seconds since 1970; those without a zone are in UTC."""
    times = _cast(values, pa.float64())
    for stamp in pa.timestamp("us"), pa.timestamp("us", "UTC"):
        if times is None:
            times = _cast(values, stamp)
    if times is None:
        times = np.array([_moment(text) for text in _texts(values)])
    remedy = "is neither a number nor a date that starts with the year; write it like 2024-01-31 or 2024-01-31 18:30"
    _check(np.isfinite(times), values, where, "time", remedy)
    return times


def _cast(values: pa.Array, to: pa.DataType) -> NDArray[np.float64] | None:
    if not values.null_count:
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            cast = values.cast(to, safe=False)
            return to_numpy(cast, np.float64) if to == pa.float64() else to_numpy(cast, np.int64) / 1e6
    return None


def _texts(values: pa.Array) -> list[str]:
    return ["" if value is None else str(value) for value in values.to_pylist()]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _moment(text: str) -> float:
    if np.isfinite(number := _number(text)):
        return number
    try:
        moment = datetime.fromisoformat(text.replace("/", "-").removesuffix(" UTC"))
    except ValueError:
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _check(good: NDArray[np.bool_], values: pa.Array, where: Where, what: str, remedy: str) -> None:
    if not good.all():
        row = int(np.argmin(good))
        raise N2BError(f"{where(row)}: the {what} {shown(_texts(values[row : row + 1])[0])} {remedy}")
