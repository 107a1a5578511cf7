"""The arm of highest score, kept up to date in O(log K) as single scores change."""

from typing import NamedTuple

import numpy as np

from twotarget.arrays import Floats
from twotarget.compiled import with_methods


def leaves_for(arms: int) -> int:
    """The size of a full binary tree's last level: a power of 2, and at least 2."""
    return max(1 << (arms - 1).bit_length(), 2)


@with_methods
class MaxTree(NamedTuple):
    """Node 1 is the root, and node i holds the higher of nodes 2i and 2i + 1. Leaves are arms."""

    nodes: Floats

    @classmethod
    def of(cls, arms: int) -> MaxTree:
        return cls(np.full(2 * leaves_for(arms), -np.inf))

    def clear(self) -> None:
        for node in range(len(self.nodes)):
            self.nodes[node] = -np.inf

    def set(self, arm: int, score: float) -> None:
        node = len(self.nodes) // 2 + arm
        while node and self.nodes[node] != score:
            self.nodes[node] = score
            score, node = max(score, self.nodes[node ^ 1]), node // 2

    def top(self) -> float:
        """The highest score, or −∞ if no arm has one."""
        return self.nodes[1]

    def leader(self) -> tuple[int, float]:
        """The first arm of highest score, and the highest score among the others."""
        node, runner_up = 1, -np.inf
        while 2 * node < len(self.nodes):
            node = 2 * node + (self.nodes[2 * node] < self.nodes[2 * node + 1])
            runner_up = max(runner_up, self.nodes[node ^ 1])
        return node - len(self.nodes) // 2, runner_up
