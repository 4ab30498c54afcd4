"""A numba value of 32 floats, one per bit of a code word, which LLVM maps to whatever vector unit the CPU has.

numba's own vectoriser cannot turn a word into a mask of lanes, and leaves short loops scalar. Offsets count elements
from the start of a contiguous array, and are not checked.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

LANES = 32
_intrinsic: Any = intrinsic  # numba's type for it loses the first argument
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_WORD = ir.IntType(32)
_WORDS = ir.VectorType(_WORD, LANES)
_MASK = ir.VectorType(ir.IntType(1), LANES)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = LanesType()
register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def aligned(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An empty array that starts a cache line: a vector that straddles two is slow to read back after a write."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    space = np.empty(size + 64, np.uint8)
    start = -space.ctypes.data % 64
    return space[start : start + size].view(dtype).reshape(shape)


def _repeat(builder: Any, value: Any, count: int = LANES) -> Any:
    empty = ir.VectorType(value.type, count)(ir.Undefined)
    return builder.shuffle_vector(
        builder.insert_element(empty, value, _WORD(0)), empty, ir.VectorType(_WORD, count)(None)
    )


def _widen(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    return value if kind == _lanes else _repeat(builder, context.cast(builder, value, kind, types.float32))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())


def _define_operator(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    """Lanes with lanes, or with a number on either side."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sides = (_widen(context, builder, *side) for side in zip(arguments, signature.args, strict=True))
        return getattr(builder, instruction)(*sides)

    type_callable(symbol)(lambda _: lambda left, right: _lanes if _lanes in (left, right) else None)
    for pair in ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)):
        lower_builtin(symbol, *pair)(lower)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


@_intrinsic
def zeros(_: Any) -> Any:
    return _lanes(), lambda *_: _FLOATS(None)


@_intrinsic
def load(_: Any, floats: Any, offset: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _FLOATS), align=4)

    return _lanes(floats, types.int64), lower


@_intrinsic
def store(_: Any, floats: Any, offset: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, _FLOATS), align=4)

    return types.void(floats, types.int64, _lanes), lower


@_intrinsic
def distances(_: Any, words: Any, offset: Any, word: Any) -> Any:
    """The Hamming distance from `word` to each of 32 words."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        others = builder.load(_address(context, builder, signature, arguments, _WORDS), align=4)
        count = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_WORDS, [_WORDS]), "llvm.ctpop.v32i32")
        return builder.sitofp(builder.call(count, [builder.xor(others, _repeat(builder, arguments[2]))]), _FLOATS)

    return _lanes(words, types.int64, types.uint32), lower


@_intrinsic
def add_where(_: Any, lanes: Any, word: Any, amount: Any) -> Any:
    """Add `amount` to the lanes whose bit is set in `word`."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        raised = builder.fadd(arguments[0], _repeat(builder, arguments[2]))
        return builder.select(builder.bitcast(arguments[1], _MASK), raised, arguments[0])

    return _lanes(_lanes, types.uint32, types.float32), lower


@_intrinsic
def tally(_: Any, words: Any, offset: Any, amounts: Any, spare: Any) -> Any:
    """For each bit, the sum of the amounts of those of 32 words that have it set. `spare` holds 32 uint32.

    Amounts are rounded and added in 16 bits, which is twice as fast: none may be negative, nor their sum over 32000.
    """
    shorts, pairs = ir.VectorType(ir.IntType(16), LANES), ir.VectorType(_WORD, LANES // 2)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source = _address(context, builder, signature, arguments, _WORD)
        table = context.make_array(signature.args[3])(context, builder, arguments[3]).data
        whole = builder.fptosi(builder.fadd(arguments[2], _FLOATS([0.5] * LANES)), _WORDS)
        # Each amount twice in a word, since a CPU spreads a word from memory over a vector at no cost.
        twice = builder.or_(whole, builder.shl(whole, _WORDS([16] * LANES)))
        builder.store(twice, builder.bitcast(table, _WORDS.as_pointer()), align=4)
        builder.fence("seq_cst", "singlethread")  # keeps LLVM from shuffling registers instead
        sums = [shorts(None)] * 4
        for lane in range(LANES):
            word, amount = (builder.load(builder.gep(start, [_WORD(lane)])) for start in (source, table))
            raised = builder.add(sums[lane % 4], builder.bitcast(_repeat(builder, amount, pairs.count), shorts))
            sums[lane % 4] = builder.select(builder.bitcast(word, _MASK), raised, sums[lane % 4])
        return builder.sitofp(builder.add(builder.add(sums[0], sums[1]), builder.add(sums[2], sums[3])), _FLOATS)

    return _lanes(words, types.int64, _lanes, spare), lower


@_intrinsic
def clip(_: Any, lanes: Any, limit: Any) -> Any:
    """Each lane, kept within plus or minus `limit`."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        high = _repeat(builder, arguments[1])
        low = builder.fneg(high)
        capped = builder.select(builder.fcmp_ordered("<", arguments[0], high), arguments[0], high)
        return builder.select(builder.fcmp_ordered(">", capped, low), capped, low)

    return _lanes(_lanes, types.float32), lower


@_intrinsic
def signs(_: Any, lanes: Any) -> Any:
    """The word whose bits are set where a lane is positive."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered(">", arguments[0], _FLOATS(None)), _WORD)

    return types.uint32(_lanes), lower


@_intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, by halves, so that it rounds alike on every CPU."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        for half in (16, 8, 4, 2, 1):
            picks = (ir.VectorType(_WORD, half)(list(range(first, first + half))) for first in (0, half))
            value = builder.fadd(*[builder.shuffle_vector(value, value, pick) for pick in picks])
        return builder.extract_element(value, _WORD(0))

    return types.float32(_lanes), lower
