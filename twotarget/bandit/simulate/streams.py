"""Random numbers of its own for each run, so that none depends on how long the last one played.

Making a generator costs as much as a short run. So one serves them all, and its state is set anew.
"""

import ctypes
from typing import NamedTuple

import numpy as np
from numpy.random import SFC64, Generator
from numpy.typing import NDArray

WORDS = 4
"""In SFC64's state. One more follows, which buffers half a draw."""


class Streams(NamedTuple):
    rng: Generator
    state: NDArray[np.uint64]
    """A view of the generator's own memory."""

    seeds: NDArray[np.uint64]


def streams(source: Generator, runs: int) -> Streams:
    bits = SFC64(0)
    state = (ctypes.c_uint64 * (WORDS + 1)).from_address(bits.ctypes.state_address)
    seeds = source.bit_generator.random_raw((runs, WORDS))
    return Streams(Generator(bits), np.ctypeslib.as_array(state), seeds)


def begin_stream(streams: Streams, run: int) -> None:
    """Put the generator at the start of this run's stream."""
    for word in range(WORDS):
        streams.state[word] = streams.seeds[run, word]
    streams.state[WORDS] = 0
