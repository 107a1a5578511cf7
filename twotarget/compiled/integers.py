"""A numba compiler for users' code, in which whole numbers behave as Python's do.

numba's have 64 bits: `time**4` wraps around, and `time**-1` and `time // 0` are 0. Here products
and powers of whole numbers are worked out as floats. Code that needs them whole, as in
`bonus[2 * i]`, does not compile that way, and gets checks that raise an error instead.
"""

import operator
from collections.abc import Callable
from typing import Any, ClassVar

from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import LiteralPropagationSubPipelinePass
from numba.extending import register_jitable

from twotarget.compiled.inference import inferred_types
from twotarget.compiled.sums import ReorderSums

WHOLE_LIMIT, FLOAT_LIMIT = 2.0**63, 2.0**53
"""Below these, an integer and a float hold every whole number."""

_TOO_LARGE = "a whole number is too large for compiled code; work with float(...) of it"


@register_jitable
def _float_product(a: int, b: int) -> float:
    return float(a) * b


@register_jitable
def _float_power(a: int, b: int) -> float:
    if a == 0 and b < 0:
        raise ZeroDivisionError("0 cannot be raised to a negative power")
    return float(a) ** b


@register_jitable
def _whole_product(a: int, b: int) -> int:
    if abs(float(a) * b) >= WHOLE_LIMIT:
        raise OverflowError(_TOO_LARGE)
    return a * b


@register_jitable
def _whole_power(a: int, b: int) -> int:
    if b < 0:
        raise ArithmeticError("a negative power of a whole number; write float(...) of it")
    if abs(float(a) ** b) >= WHOLE_LIMIT:
        raise OverflowError(_TOO_LARGE)
    return a**b


@register_jitable
def _shift(a: int, b: int) -> int:
    if b < 0 or abs(a * 2.0**b) >= WHOLE_LIMIT:
        raise OverflowError(_TOO_LARGE)
    return a << b


@register_jitable
def _quotient(a: float, b: int) -> float:
    _check_division(a, b)
    return a // b


@register_jitable
def _remainder(a: float, b: int) -> float:
    _check_division(a, b)
    return a % b


@register_jitable
def _check_division(a: float, b: int) -> None:
    if b == 0:
        raise ZeroDivisionError("integer division or modulo by zero")
    if isinstance(a, float) and abs(a) >= FLOAT_LIMIT:  # Its last digits are lost.
        raise OverflowError(_TOO_LARGE)


Replacements = dict[Callable[..., Any], Callable[..., Any]]

_ALWAYS: Replacements = {
    operator.lshift: _shift,
    operator.floordiv: _quotient,
    operator.mod: _remainder,
}


@register_pass(mutates_CFG=False, analysis_only=False)
class _ReplaceIntegerOperators(FunctionPass):
    _name = "twotarget_integers"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        kinds = inferred_types(state)
        for block in state.func_ir.blocks.values():
            for statement in list(block.find_insts(ir.Assign)):
                if function := _replacement(statement.value, kinds, state.pipeline.replacements):
                    place, expression = statement.loc, statement.value
                    callee = block.scope.redefine("$replacement", place)
                    load = ir.Assign(ir.Global(function.__name__, function, place), callee, place)
                    block.body.insert(_position(block, statement), load)
                    operands = [expression.lhs, expression.rhs]
                    statement.value = ir.Expr.call(callee, operands, (), place)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


def _position(block: Any, statement: Any) -> int:
    return next(place for place, other in enumerate(block.body) if other is statement)


def _replacement(value: Any, kinds: Any, replacements: Replacements) -> Any:
    if not (isinstance(value, ir.Expr) and value.op in ("binop", "inplace_binop")):
        return None
    operation = value.fn if value.op == "binop" else value.immutable_fn
    left, right = kinds.get(value.lhs.name), kinds.get(value.rhs.name)
    whole = isinstance(left, types.Integer) and isinstance(right, types.Integer)
    if operation is operator.pow and isinstance(right, types.Literal) and right.literal_value < 0:
        return whole and _float_power
    return whole and replacements.get(operation)


class _Compiler(CompilerBase):
    replacements: ClassVar[Replacements]

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_ReplaceIntegerOperators, LiteralPropagationSubPipelinePass)
        passes.add_pass_after(ReorderSums, _ReplaceIntegerOperators)
        passes.finalize()
        return [passes]


class AsFloats(_Compiler):
    replacements: ClassVar = _ALWAYS | {operator.mul: _float_product, operator.pow: _float_power}


class KeptWhole(_Compiler):
    replacements: ClassVar = _ALWAYS | {operator.mul: _whole_product, operator.pow: _whole_power}
