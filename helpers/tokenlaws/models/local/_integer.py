"""Matrix products in 16-bit integers, for processors without bfloat16.

AVX2 multiplies twice as many 16-bit integers at a time as it does floats. AVX-512 doubles the
floats, and can take that lead away. The libraries offer 8 bits alone, which change what a model
predicts.

Each row of inputs and of weights is scaled to the length ``LENGTH`` and rounded. No element can
then outgrow 16 bits, and by the Cauchy-Schwarz inequality no sum can outgrow 32. The sums are
exact, so a row's result does not depend on its batch.
"""

from collections.abc import Callable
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

LENGTH = 2**15 - 1
ROWS, COLUMNS = 6, 16  # a tile of sums, which fills twelve of the sixteen registers


@intrinsic
def _tile(context: Any, inputs: Any, weights: Any, sums: Any) -> Any:
    """``sums[r, c] = (inputs[:, r] * weights[:, c]).sum()``, with pairs of features last."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right, out = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, args, strict=True)
        )
        word = ir.IntType(32)
        eight, wide = ir.VectorType(word, 8), ir.VectorType(word, 16)
        pairs = ir.VectorType(ir.IntType(16), 16)

        def at(array: Any, kind: Any, row: Any, width: int, column: int) -> Any:
            index = builder.add(builder.mul(row, row.type(width)), row.type(column))
            return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [index])

        totals = [cgutils.alloca_once_value(builder, eight(None)) for _ in range(2 * ROWS)]
        with cgutils.for_range(builder, builder.extract_value(left.shape, 0)) as loop:
            halves = [builder.load(at(right, pairs, loop.index, 2, h), align=2) for h in (0, 1)]
            for number, total in enumerate(totals):
                pair = builder.load(at(left, word, loop.index, ROWS, number // 2), align=2)
                first = builder.insert_element(eight(None), pair, word(0))
                spread = builder.bitcast(builder.shuffle_vector(first, first, eight(None)), pairs)
                both = builder.mul(*(builder.sext(v, wide) for v in (spread, halves[number % 2])))
                # The compiler makes one instruction of the product and this sum of neighbours.
                even, odd = (
                    builder.shuffle_vector(both, both, eight(list(range(start, 16, 2))))
                    for start in (0, 1)
                )
                builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
        for number, total in enumerate(totals):
            builder.store(builder.load(total), at(out, eight, word(0), 0, number), align=4)
        return context.get_dummy_value()

    return numba.void(inputs, weights, sums), emit


@kernel(error_model="numpy", fastmath={"reassoc", "contract"})
def _rounded(rows: NDArray[np.float32], tile: int) -> tuple[NDArray[np.int16], NDArray[np.float32]]:
    """Integers as (tile, pair of features, row in the tile, 2), and each row's unit."""
    tiles, pairs = -(-len(rows) // tile), -(-rows.shape[1] // 2)
    packed, units = np.zeros((tiles, pairs, tile), np.int32), np.zeros(tiles * tile, np.float32)
    line = np.zeros(2 * pairs, np.int16)
    paired = line.view(np.int32)
    for r in range(len(rows)):
        row, square = rows[r], 0.0
        for k in range(len(row)):
            square += np.float64(row[k]) ** 2
        units[r] = np.sqrt(square) / LENGTH  # not finite if an element is not, nor is the result
        scale = np.float32(1 / units[r] if units[r] > 1e-37 else 0)
        for k in range(len(row)):
            line[k] = np.int32(np.rint(row[k] * scale))
        target = packed[r // tile, :, r % tile]
        for k in range(pairs):
            target[k] = paired[k]
    return packed, units


@kernel(parallel=True, error_model="numpy")
def _multiply(
    inputs: NDArray[np.int32],
    input_units: NDArray[np.float32],
    weights: NDArray[np.int32],
    weight_units: NDArray[np.float32],
    bias: NDArray[np.float32],
    out: NDArray[np.float32],
) -> None:
    for p in numba.prange(len(weights)):
        sums = np.empty((ROWS, COLUMNS), np.int32)
        start = p * COLUMNS
        units, added = weight_units[start : start + COLUMNS], bias[start : start + COLUMNS]
        for t in range(len(inputs)):
            _tile(inputs[t], weights[p], sums)
            for r in range(min(ROWS, len(out) - t * ROWS)):
                target, unit = out[t * ROWS + r, start : start + COLUMNS], input_units[t * ROWS + r]
                for c in range(len(target)):
                    target[c] = np.float32(sums[r, c]) * units[c] * unit + added[c]


def packed(weight: Tensor, bias: Tensor | None) -> Callable[[Tensor], Tensor]:
    """``lambda x: linear(x, weight, bias)``, from float32 to float32."""
    matrix, width = _rounded(weight.numpy(), COLUMNS), len(weight)
    added = np.zeros(width, np.float32) if bias is None else bias.numpy().copy()

    def product(inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1]).contiguous().numpy()
        out = torch.empty(len(rows), width)
        _multiply(*_rounded(rows, ROWS), *matrix, added, out.numpy())
        return out.view(*inputs.shape[:-1], width)

    return product
