"""Twelve numbers that move through the processor's vector registers as one.

They are an array's element like any other, and the arithmetic here takes them or floats.
One kernel therefore fits one model, or a model and its folds at once.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, typeconv
from numba.np import numpy_support

from .compiler import inlined

WIDTH = 12
LANES = np.dtype(f"V{8 * WIDTH}")  # NumPy only stores them; `by_lane` shows the numbers.
# Eight and four, because LLVM would pad one vector of twelve to sixteen and run out of registers.
_EIGHT, _FOUR = ir.VectorType(ir.DoubleType(), 8), ir.VectorType(ir.DoubleType(), 4)
_BOTH = ir.LiteralStructType([_EIGHT, _FOUR], packed=True)


class _Lanes(types.Type):
    def can_convert_from(self, context: Any, other: Any) -> Any:
        """Let a number stand for lanes that all hold it, so that a total may start at 0.0."""
        return typeconv.Conversion.safe if isinstance(other, types.Number | types.Boolean) else None


_TYPE = numpy_support.FROM_DTYPE[LANES] = _Lanes("Lanes")  # type: ignore[index]
extending.register_model(_Lanes)(partial(extending.models.PrimitiveModel, be_type=_BOTH))


def new_arrays(dtype: Any, *lengths: int) -> Any:
    """Make arrays of zeros, of floats or `LANES`, that each start on a cache line."""
    starts = [0, *accumulate(length + -length % 8 for length in lengths)]
    memory = np.zeros(starts[-1] * np.dtype(dtype).itemsize + 64, np.uint8)
    whole = np.ndarray(starts[-1], dtype, memory, -memory.ctypes.data % 64)
    return [whole[start : start + length] for start, length in zip(starts, lengths, strict=False)]


def by_lane(array: np.ndarray) -> np.ndarray:
    """View an array of lanes as floats of shape (rows, WIDTH), in Python or in a kernel."""
    return array.view(float).reshape(-1, WIDTH)


@extending.lower_builtin(by_lane, types.Array)
def _by_lane(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_helper(builder, *signature.args, *arguments)
    view, size = context.make_helper(builder, signature.return_type), cgutils.intp_t
    layout = {"shape": [array.nitems, size(WIDTH)], "strides": [array.itemsize, size(8)], "itemsize": 8}
    context.populate_array(view, data=builder.bitcast(array.data, view.data.type), meminfo=None, **layout)
    return view._getvalue()


def _call(name: str, builder: Any, a: Any) -> Any:
    kind = f"v{a.type.count}f64" if a.type in _BOTH else "f64"
    function = builder.module.declare_intrinsic(f"llvm.{name}.{kind}", (), ir.FunctionType(a.type, [a.type]))
    return builder.call(function, [a])


@extending.lower_cast(types.Any, _Lanes)
def _repeat(context: Any, builder: Any, kind: Any, _: Any, number: Any) -> Any:
    number, index = context.cast(builder, number, kind, types.float64), cgutils.int32_t
    first = builder.insert_element(_EIGHT(None), number, index(0))
    eight = builder.shuffle_vector(first, first, ir.VectorType(index, 8)(None))
    eight = _call("arithmetic.fence", builder, eight)  # Or LLVM would read the number once for each vector.
    four = builder.shuffle_vector(eight, eight, ir.VectorType(index, 4)([0, 1, 2, 3]))
    return cgutils.make_anonymous_struct(builder, [eight, four], _BOTH)


def _lanewise(emit: Callable[..., Any], extended: Any = None, is_test: bool = False) -> Any:
    """Make a function for kernels, or extend an operator, that runs `emit` on floats or on each vector."""
    function = extended or (lambda *operands: None)

    def choose_signature(a: Any, b: Any = None) -> Any:
        kind = _TYPE if _TYPE in (a, b) else types.float64
        signature = (types.boolean if is_test else kind)(*[kind] * (2 if b else 1))
        return None if extended and kind != _TYPE else signature

    @extending.lower_builtin(function, types.VarArg(_Lanes if extended else types.Any))
    def generate(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        if _TYPE not in signature.args:
            return emit(builder, *operands)
        parts = [emit(builder, *(builder.extract_value(each, part) for each in operands)) for part in (0, 1)]
        return builder.or_(*parts) if is_test else cgutils.make_anonymous_struct(builder, parts, _BOTH)

    extending.type_callable(function)(lambda context: choose_signature)
    return function


def _any_above(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(getattr(a.type, "count", 1)))
    return cgutils.is_not_null(builder, bits)


def _as_exponent(builder: Any, a: Any) -> Any:
    whole = ir.VectorType(cgutils.intp_t, a.type.count) if a.type in _BOTH else cgutils.intp_t
    return builder.bitcast(builder.shl(builder.bitcast(a, whole), whole(52)), a.type)


extending.type_callable(by_lane)(lambda context: lambda array: types.float64[:, ::1])
for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in (_name, f"i{_name}"):
        _lanewise(getattr(ir.IRBuilder, _instruction), getattr(operator, _operator))
exceeds = _lanewise(_any_above, is_test=True)  # Whether a > b in any lane.
# These two give b where a is NaN.
larger = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
smaller = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
log = _lanewise(partial(_call, "log"))
_power_of_two = _lanewise(_as_exponent)

# Adding this rounds a float to a whole number k and leaves the exponent of 2**k in its lowest bits.
_ROUNDER = 1.5 * 2.0**52 + 1023
_TAYLOR = tuple(1 / math.factorial(power) for power in range(11, -1, -1))


@inlined
def exp(x: Any) -> Any:
    """Give e**x to 1e-13 for |x| < 700. The C library's version would keep loops from being vectorised."""
    rounded = x * (1 / math.log(2)) + _ROUNDER
    rest, series = x - (rounded - _ROUNDER) * math.log(2), _TAYLOR[0]
    for coefficient in _TAYLOR[1:]:
        series = series * rest + coefficient
    return series * _power_of_two(rounded)


@inlined
def clip(x: Any, bound: Any) -> Any:
    """Hold x between -bound and bound."""
    return larger(smaller(x, bound), 0.0 - bound)
