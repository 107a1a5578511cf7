"""Beta and binomial draws for kernels, from the C functions behind numpy's `Generator`.

numba has its own copies of those, but compiling them takes a third of a policy's first use. numpy
documents its C functions, and their structures, in `numpy/random/distributions.h`.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

from numpy.random import Generator
lazy from llvmlite import binding, ir
lazy from numba import types
lazy from numba.core import cgutils
lazy from numba.extending import intrinsic, overload
lazy from numpy.random import _generator

BITGEN_FIELDS = "state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double"
"""numba's names for those of a `bitgen_t` that these draws use, in order."""

BINOMIAL_WORDS = 32
"""Ample room for a `binomial_t`, where a binomial draw keeps its constants."""


def beta(rng: Generator, a: float, b: float) -> float:
    return rng.beta(a, b)


def binomial(rng: Generator, chance: float, pulls: int) -> int:
    return rng.binomial(pulls, chance)


IN_C: set[Callable[..., Any]] = {beta, binomial}


@cache
def link() -> None:
    """From now on, kernels call numpy's C in place of the functions above."""
    real, whole = types.float64, types.int64
    c_beta = _c_function("random_beta", real(real, real))
    c_binomial = _c_function("random_binomial", whole(real, whole), BINOMIAL_WORDS)
    overload(beta, inline="always")(lambda rng, a, b: lambda rng, a, b: c_beta(rng, (a, b)))
    overload(binomial, inline="always")(lambda rng, p, n: lambda rng, p, n: c_binomial(rng, (p, n)))


def _c_function(name: str, signature: Any, working_words: int = 0) -> Any:
    """Takes the generator and a tuple of parameters. Its symbol lets kernels be kept on disk."""
    function = getattr(ctypes.CDLL(_generator.__file__), name)
    binding.add_symbol(symbol := f"numpy_{name}", ctypes.cast(function, ctypes.c_void_p).value)

    def emit(context: Any, builder: Any, called: Any, values: Any) -> Any:
        rng = context.make_helper(builder, called.args[0], values[0])
        bits = context.make_helper(builder, types.npy_bitgen, rng.bit_generator)
        bitgen = cgutils.pack_array(builder, [getattr(bits, field) for field in BITGEN_FIELDS])
        arguments = [cgutils.alloca_once_value(builder, bitgen)]
        arguments += cgutils.unpack_tuple(builder, values[1])
        if working_words:
            zeros = ir.ArrayType(ir.IntType(64), working_words)(None)
            arguments.append(cgutils.alloca_once_value(builder, zeros))
        result = context.get_value_type(signature.return_type)
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), arguments)

    parameters = types.Tuple(signature.args)
    return intrinsic(lambda typing, rng, given: (signature.return_type(rng, parameters), emit))
