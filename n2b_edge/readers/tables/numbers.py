"""A column's cells as numbers or as times. Whatever is neither becomes NaN."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from n2b_edge.readers.tables.arrow import to_numpy

YES, NO = ("true", "yes", "positive", "wahr", "vrai"), ("false", "no", "negative", "falsch", "faux")
FLAGS = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)
SIGNS = {"+": "1", "-": "-1"}  # only where both occur, since a dash also marks a missing value
DATE_ORDERS = ("%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%b/%Y")
CLOCKS = ("", "/%H:%M", "/%H:%M:%S", "/%I:%M/%p", "/%I:%M:%S/%p")


def read_numbers(values: pa.ChunkedArray, empty: float = np.nan) -> NDArray[Any]:
    if values.type == pa.int32():  # in half the memory
        return to_numpy(values, np.int32)
    with suppress(pa.ArrowInvalid):
        numbers = to_numpy(values.cast(pa.float64(), safe=False), np.float64)
        return numbers if np.isnan(empty) else np.where(np.isnan(numbers), empty, numbers)
    distinct = pc.unique(values)
    texts = [text.replace("\u2212", "-").lower() for text in distinct.to_pylist()]
    texts = [SIGNS.get(text, text) for text in texts] if "+" in texts else texts
    # 1,234 alone may be either; a column that also has 0,5 or 12,25 has decimal commas.
    commas = not any("." in text for text in texts) and any(
        re.fullmatch(r"-?\d+,\d+", text) and not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text) for text in texts
    )
    parsed = [_number(text.replace(",", ".") if commas else text) if text else empty for text in texts]
    return np.array(parsed, float)[to_numpy(pc.index_in(values, distinct), np.int32)]


def read_times(values: pa.ChunkedArray) -> list[NDArray[np.float64]]:
    """Numbers as they are, or dates as seconds since 1970, in UTC if they have no zone.

    There are two readings where day and month could swap throughout. Where none fits, this gives the nearest.
    """
    with suppress(pa.ArrowInvalid):
        return [to_numpy(values.cast(pa.float64(), safe=False), np.float64)]
    for stamp in pa.timestamp("us"), pa.timestamp("us", "UTC"):
        with suppress(pa.ArrowInvalid):
            return [to_numpy(values.cast(stamp), np.int64) / 1e6]
    distinct = pc.unique(values)
    readings = [np.array([_iso_time(text) for text in distinct.to_pylist()])]
    if np.isnan(readings[0]).any():
        slashed = pc.replace_substring_regex(distinct, r"[-. ]+", "/")
        readings = [read_numbers(distinct), *readings, *(_dates(slashed, order) for order in DATE_ORDERS)]
    best = min(readings, key=lambda times: np.isnan(times).sum())
    others = [times for times in readings if np.isfinite(times).all() and (times != best).any()]
    return [times[to_numpy(pc.index_in(values, distinct), np.int32)] for times in (best, *others)]


def _dates(slashed: pa.Array, order: str) -> NDArray[np.float64]:
    stamps = pc.coalesce(*(pc.strptime(slashed, order + clock, "s", error_is_null=True) for clock in CLOCKS))
    return np.array(stamps.cast(pa.int64()).to_pylist(), np.float64)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return FLAGS.get(text, np.nan)


def _iso_time(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text.replace("/", "-").removesuffix(" UTC"))
    except ValueError:
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
