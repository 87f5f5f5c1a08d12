"""Four floats that move in lock-step, as one machine vector.

The filter is a recursion, so it cannot vectorise along time. It can across problems: four
parameter vectors, or four regressors, go through it for the price of one. LLVM lowers the type
to whatever the processor has. `Rows` is a bare pointer to such vectors, so inner loops pay for
no reference counting; the array behind it must be kept alive by the caller.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from lagwise.kernel.compiling import jit

WIDTH = 4
Lanes: TypeAlias = Any
Rows: TypeAlias = Any

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    pass


class _RowsType(types.Type):
    pass


_lanes, _rows = _LanesType("Lanes"), _RowsType("Rows")
register_model(_LanesType)(lambda dmm, kind: models.PrimitiveModel(dmm, kind, _VECTOR))
register_model(_RowsType)(lambda dmm, kind: models.PrimitiveModel(dmm, kind, _VECTOR.as_pointer()))


def _widen(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(ir.Constant(_VECTOR, None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INDEX, WIDTH), None))


def _operand(kind: Any) -> Any:
    return _lanes if kind == _lanes else types.float64


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """The same number in every lane."""
    return _lanes(types.float64), lambda _c, builder, _s, args: _widen(builder, args[0])


@intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    signature = types.float64(_lanes, types.intp)
    return signature, lambda _c, builder, _s, args: builder.extract_element(*args)


@intrinsic
def with_lane(_: Any, vector: Any, index: Any, value: Any) -> Any:
    signature = _lanes(_lanes, types.intp, types.float64)
    return signature, lambda _c, builder, _s, a: builder.insert_element(a[0], a[2], a[1])


@intrinsic
def root(_: Any, vector: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        name = f"llvm.sqrt.v{WIDTH}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return _lanes(_lanes), emit


@intrinsic
def rows_of(_: Any, array: Any) -> Any:
    """A contiguous float array, seen as consecutive vectors."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        return builder.bitcast(data, _VECTOR.as_pointer())

    return _rows(array), emit


@intrinsic
def skip(_: Any, rows: Any, count: Any) -> Any:
    """The rows from `count` on."""
    return _rows(_rows, types.intp), lambda _c, builder, _s, a: builder.gep(a[0], [a[1]])


@intrinsic
def _load(_: Any, rows: Any, index: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(builder.gep(args[0], [args[1]]), align=8)

    return _lanes(_rows, types.intp), emit


@intrinsic
def _store(_: Any, rows: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        builder.store(_widen(builder, args[2]), builder.gep(args[0], [args[1]]), align=8)
        return context.get_dummy_value()

    return types.none(_rows, types.intp, _operand(value)), emit


@overload(operator.getitem, strict=False)
def _getitem(rows: Any, index: Any) -> Any:
    return (lambda rows, index: _load(rows, index)) if rows == _rows else None


@overload(operator.setitem, strict=False)
def _setitem(rows: Any, index: Any, value: Any) -> Any:
    return (lambda rows, index, value: _store(rows, index, value)) if rows == _rows else None


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            operands = [_widen(builder, value) for value in args]
            return getattr(builder, instruction)(*operands, flags=["contract"])

        return _lanes(_operand(left), _operand(right)), emit

    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: apply(left, right)) if _lanes in (left, right) else None

    for symbol in operators:
        overload(symbol, strict=False)(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv, operator.itruediv)


@jit
def total(vector: Lanes) -> float:
    return (lane(vector, 0) + lane(vector, 1)) + (lane(vector, 2) + lane(vector, 3))
