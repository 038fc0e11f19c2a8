"""A Numba type for SIMD vectors of 16 float32 lanes, and its intrinsics.

Numba auto-vectorises long simple loops, but not the short searches of colour quantisation. LLVM lowers these
intrinsics to the host's vector instructions, with the same results on every processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
_IR_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(f"{__name__}.VectorType")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, value_type: VectorType) -> None:
        super().__init__(manager, value_type, _IR_VECTOR)


_VECTOR = VectorType()


def _broadcast_arguments(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """Return the arguments `values` as IR vectors, broadcasting each scalar to all lanes."""
    vectors = []
    for value, value_type in zip(values, signature.args, strict=True):
        if value_type != _VECTOR:
            scalar = context.cast(builder, value, value_type, types.float32)
            value = builder.insert_element(_IR_VECTOR(None), scalar, ir.IntType(32)(0))
            value = builder.shuffle_vector(value, value, ir.VectorType(ir.IntType(32), LANES)(None))
        vectors.append(value)
    return vectors


def _make_codegen(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, *call: emit(builder, *_broadcast_arguments(context, builder, *call))


def _make_binary_intrinsic(emit: Callable[..., Any], return_type: Any = _VECTOR) -> Any:
    return intrinsic(lambda _, a, b: (return_type(a, b), _make_codegen(emit)))


def _emit_call(builder: Any, name: str, return_type: Any, *values: Any) -> Any:
    function_type = ir.FunctionType(return_type, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), values)


def _wrap_llvm_function(name: str) -> Any:
    codegen = _make_codegen(lambda builder, a: _emit_call(builder, name, _IR_VECTOR, a))
    return intrinsic(lambda _, a: (_VECTOR(a), codegen))


def _emit_address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, values[0])
    indices = [context.cast(builder, values[i], signature.args[i], types.intp) for i in (1, 2)]
    pointer = cgutils.get_item_pointer(context, builder, signature.args[0], table, indices)
    return builder.bitcast(pointer, _IR_VECTOR.as_pointer())


def _define_load(_: Any, table: Any, row: Any, column: Any) -> Any:
    return _VECTOR(table, row, column), lambda c, builder, *call: builder.load(
        _emit_address(c, builder, *call), align=4
    )


def _define_store(_: Any, table: Any, row: Any, column: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _emit_address(context, builder, signature, values), align=4)

    return types.void(table, row, column, vector), emit


def _emit_where_less(builder: Any, a: Any, b: Any, if_true: Any, if_false: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), if_true, if_false)


def _emit_multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return _emit_call(builder, "llvm.fmuladd.v16f32", _IR_VECTOR, a, b, c)


def _emit_less_equal_mask(builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(LANES)), ir.IntType(64))


def _emit_reduce_min(builder: Any, a: Any) -> Any:
    for half in (8, 4, 2, 1):
        permutation = ir.VectorType(ir.IntType(32), LANES)([lane ^ half for lane in range(LANES)])
        shuffled = builder.shuffle_vector(a, a, permutation)
        a = _emit_where_less(builder, a, shuffled, a, shuffled)
    return builder.extract_element(a, ir.IntType(32)(0))


def _define_find_first_lane(_: Any, mask: Any) -> Any:
    return mask(mask), lambda context, builder, signature, values: builder.cttz(values[0], cgutils.true_bit)


def _overload_operator(python_operator: Callable[..., Any], instruction: str) -> None:
    operation = _make_binary_intrinsic(lambda builder, a, b: getattr(builder, instruction)(a, b))
    overload(python_operator)(lambda a, b: (lambda a, b: operation(a, b)) if _VECTOR in (a, b) else None)


_overload_operator(operator.add, "fadd")
_overload_operator(operator.sub, "fsub")
_overload_operator(operator.mul, "fmul")
_overload_operator(operator.truediv, "fdiv")

# load(table, row, column), store(table, row, column, vector): LANES consecutive items of a float32 table
load: Any = intrinsic(_define_load)
store: Any = intrinsic(_define_store)
# broadcast(scalar): a vector with that value in every lane
broadcast: Any = intrinsic(lambda _, a: (_VECTOR(a), _make_codegen(lambda builder, a: a)))
# where_less(a, b, if_true, if_false), minimum(a, b), maximum(a, b), absolute(a), sqrt(a): element-wise
where_less: Any = intrinsic(lambda _, a, b, c, d: (_VECTOR(a, b, c, d), _make_codegen(_emit_where_less)))
minimum: Any = _make_binary_intrinsic(lambda builder, a, b: _emit_where_less(builder, a, b, a, b))
maximum: Any = _make_binary_intrinsic(lambda builder, a, b: _emit_where_less(builder, b, a, a, b))
absolute: Any = _wrap_llvm_function("llvm.fabs.v16f32")
sqrt: Any = _wrap_llvm_function("llvm.sqrt.v16f32")
# multiply_add(a, b, c): a × b + c, fused or not depending on the processor, so only for exact arithmetic
multiply_add: Any = intrinsic(lambda _, a, b, c: (_VECTOR(a, b, c), _make_codegen(_emit_multiply_add)))
# reduce_min(a): the minimum over the lanes
reduce_min: Any = intrinsic(lambda _, a: (types.float32(a), _make_codegen(_emit_reduce_min)))
# less_equal_mask(a, b): one bit for each lane where a ≤ b; find_first_lane(mask): the lowest set bit
less_equal_mask: Any = _make_binary_intrinsic(_emit_less_equal_mask, types.int64)
find_first_lane: Any = intrinsic(_define_find_first_lane)
