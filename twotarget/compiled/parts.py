"""A numba compiler for the functions that a kernel calls, which only prepares them for linking.

numba optimises each function and makes machine code of it, and then does both again for each caller
that it is linked into. Only the kernel's own machine code ever runs, so the rest is wasted: leaving
it out saves a third of the time. This builds on `numba.core.codegen`, which is not public.
"""

import gc
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.event import Listener


class _Part(JITCodeLibrary):
    inlined = False

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if (
                self.inlined
                and not function.is_declaration
                and "noinline" not in function.attributes
            ):
                function.attributes.add("alwaysinline")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        self._finalized = True  # Which lets it keep the copy that callers will link.
        self._get_module_for_linking()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM makes no machine code for these.


class PartCompiler(Compiler):
    inlined = False

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Part(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.inlined = self.inlined
        return super().compile_extra(function)


class InlinedPartCompiler(PartCompiler):
    """numba's own `forceinline` would have it compile each library function once more."""

    inlined = True


class CollectorPause(Listener):
    """Compiling makes millions of objects that last, and looking them over costs a tenth of it."""

    def __init__(self) -> None:
        self._was_enabled: list[bool] = []

    def on_start(self, event: Any) -> None:
        self._was_enabled.append(gc.isenabled())
        gc.disable()

    def on_end(self, event: Any) -> None:
        if self._was_enabled.pop():
            gc.enable()
