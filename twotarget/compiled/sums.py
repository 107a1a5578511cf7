"""A numba pass for users' code, which takes `x.sum()` in any order, as numpy does.

numba adds from left to right, one at a time. That is half the cost of a selector on 100 arms.
"""

from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import get_definition, guard
from numba.extending import overload_method

from twotarget.compiled.inference import inferred_types

_OPTIONS: dict[str, Any] = {"jit_options": {"fastmath": {"reassoc"}}}


@overload_method(types.Array, "sum_in_any_order", **_OPTIONS)
def _sum_in_any_order(array: Any) -> Any:
    def total(array: Any) -> float:
        result = 0.0
        for place in range(len(array)):
            result += array[place]
        return result

    return total


@register_pass(mutates_CFG=False, analysis_only=False)
class ReorderSums(FunctionPass):
    _name = "twotarget_sums"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        calls = (
            call for block in state.func_ir.blocks.values() for call in block.find_exprs("call")
        )
        bare = [call for call in calls if not (call.args or call.kws or call.vararg)]
        callees = [guard(get_definition, state.func_ir, call.func) for call in bare]
        sums = [x for x in callees if isinstance(x, ir.Expr) and getattr(x, "attr", "") == "sum"]
        if sums:
            kinds = inferred_types(state)
            for method in sums:
                kind = kinds.get(method.value.name)
                if isinstance(kind, types.Array) and (kind.ndim, kind.dtype) == (1, types.float64):
                    method.attr = "sum_in_any_order"
        return bool(sums)
