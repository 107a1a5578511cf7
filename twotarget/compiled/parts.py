"""A numba compiler for the functions that a kernel calls, which only prepares them for linking.

numba optimises each function and makes machine code of it, and then does both again for each caller
that it is linked into. Only the kernel's own machine code ever runs, so the rest is wasted: leaving
it out saves a third of the time. This builds on `numba.core.codegen`, which is not public.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Part(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        self._finalized = True  # Which lets it keep the copy that callers will link.
        self._get_module_for_linking()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM makes no machine code for these.


class PartCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Part(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
