"""Types for the passes that rewrite a user's code before numba has worked them out."""

from typing import Any

from numba.core.typed_passes import type_inference_stage


def inferred_types(state: Any) -> Any:
    """By variable, as far as they can be told. numba infers them again after the rewrite."""
    setting = state.typingctx, state.targetctx, state.func_ir, state.args, None
    return type_inference_stage(*setting, raise_errors=False).typemap
