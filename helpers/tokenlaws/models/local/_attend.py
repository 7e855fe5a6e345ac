"""Attention of one query a row, compiled for the CPU.

torch's CPU attention is built for many queries, and for one it is several times slower. Here a
head's features are a single machine vector. Its width must be known when compiling, so it is
passed in a type: ``lanes`` is an empty array whose items are that many bytes long. A uint16 array
holds the bits of bfloat16 numbers.
"""

from typing import Any

import numba
import numpy as np
import torch
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray
from torch import Tensor

from tokenlaws.support.compiled import kernel
from tokenlaws.support.counts import Integers
from tokenlaws.support.prefetch import prefetch

_FLAGS = ("reassoc", "contract", "nsz")


def _row(context: Any, builder: Any, kind: Any, array: Any, row: Any, width: int) -> Any:
    """Emit the address of one row of a contiguous array, and its load as float32."""
    data = context.make_array(kind)(context, builder, array).data
    stored = ir.VectorType(context.get_value_type(kind.dtype), width)
    start = builder.gep(data, [builder.mul(row, row.type(width))])
    address = builder.bitcast(start, stored.as_pointer())
    vector = builder.load(address, align=2)
    if kind.dtype == numba.uint16:  # a bfloat16 is the upper half of a float32
        words = ir.VectorType(ir.IntType(32), width)
        shifted = builder.shl(builder.zext(vector, words), words([16] * width))
        vector = builder.bitcast(shifted, ir.VectorType(ir.FloatType(), width))
    return address, vector


@intrinsic
def _dot(context: Any, query: Any, keys: Any, t: Any, lanes: Any) -> Any:
    """``query @ keys[t]``"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _, left = _row(context, builder, query, args[0], args[2].type(0), lanes.dtype.count)
        _, right = _row(context, builder, keys, args[1], args[2], lanes.dtype.count)
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), left.type])
        name = f"llvm.vector.reduce.fadd.v{lanes.dtype.count}f32"
        total = cgutils.get_or_insert_function(builder.module, kind, name)
        product = builder.fmul(left, right, flags=_FLAGS)
        return builder.call(total, [ir.FloatType()(0), product], fastmath=_FLAGS)

    return numba.float32(query, keys, numba.int64, lanes), emit


@intrinsic
def _accumulate(context: Any, out: Any, weight: Any, values: Any, t: Any, lanes: Any) -> Any:
    """``out += weight * values[t]``"""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, total = _row(context, builder, out, args[0], args[3].type(0), lanes.dtype.count)
        _, value = _row(context, builder, values, args[2], args[3], lanes.dtype.count)
        first = builder.insert_element(total.type(None), args[1], ir.IntType(32)(0))
        zeros = ir.VectorType(ir.IntType(32), lanes.dtype.count)(None)
        scaled = builder.fmul(builder.shuffle_vector(first, first, zeros), value, flags=_FLAGS)
        builder.store(builder.fadd(total, scaled, flags=_FLAGS), address, align=4)
        return context.get_dummy_value()

    return numba.void(out, numba.float32, values, numba.int64, lanes), emit


@kernel(cache=False, inline="always")
def _exp(x: float) -> float:
    """e^x as (e^(x/256))^256, good to float32 for x in [-30, 0]. Unlike a call, it vectorises."""
    y = x / 256
    return (1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120 + y / 720)))))) ** 256


@kernel(cache=False, error_model="numpy", fastmath={*_FLAGS, "arcp"})
def _attend_head(
    query: NDArray[np.float32],
    keys: NDArray[Any],
    values: NDArray[Any],
    weights: NDArray[np.float32],
    out: NDArray[np.float32],
    lanes: NDArray[np.bytes_],
) -> None:
    width, top = len(query), np.float32(-np.inf)
    for t in range(len(keys)):
        for feature in range(0, width, 64 // values.itemsize):
            prefetch(values, t * width + feature)
        weights[t] = _dot(query, keys, t, lanes)
        top = max(top, weights[t])
    total = np.float32(0)
    for t in range(len(keys)):
        weights[t] = _exp(max(weights[t] - top, -30.0))  # any less is lost in a float32 sum
        total += weights[t]
    for t in range(len(keys)):
        for feature in range(0, width, 64 // keys.itemsize):  # the next head's keys
            prefetch(keys, (len(weights) + t) * width + feature)
        _accumulate(out, weights[t] / total, values, t, lanes)


# Not cached: loaded from numba's disk cache, this loop runs at half the speed.
@kernel(cache=False, parallel=True, error_model="numpy")
def _attend_rows(
    query: NDArray[np.float32],
    keys: NDArray[Any],
    values: NDArray[Any],
    positions: Integers,
    window: int,
    lanes: NDArray[np.bytes_],
) -> NDArray[np.float32]:
    """Queries are (row, head, feature); keys and values are (row, head, position, feature)."""
    rows, heads, _ = query.shape
    out = np.zeros_like(query)
    for row in numba.prange(rows):
        weights = np.empty(keys.shape[2], np.float32)
        end = positions[row] + 1
        start = max(0, end - window)
        for head in range(heads):
            shared = head // (heads // keys.shape[1])
            seen_keys, seen_values = keys[row, shared][start:end], values[row, shared][start:end]
            _attend_head(query[row, head], seen_keys, seen_values, weights, out[row, head], lanes)
    return out


def attend(
    query: Tensor, keys: Tensor, values: Tensor, positions: Tensor, scale: float, window: int
) -> Tensor:
    """Each row's query, (row, head, 1, feature), over the ``window`` keys up to its position."""
    keys_array, values_array = (  # numpy has no bfloat16: pass the bits
        (part.view(torch.uint16) if part.dtype == torch.bfloat16 else part).numpy()
        for part in (keys, values)
    )
    scaled = (query[:, :, 0].float() * scale).contiguous().numpy()
    lanes = np.empty(0, f"S{query.shape[3]}")
    mixed = _attend_rows(scaled, keys_array, values_array, positions.numpy(), window, lanes)
    return torch.from_numpy(mixed)[:, :, None]
