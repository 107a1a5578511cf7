"""SMPyBandits on the pool benchmark: 100 uniform arms and n = 1e4. Needs its own environment."""

import contextlib
import io
from functools import partial

import numpy as np

from benchmarks.timing import best, report

ARMS, HORIZON = 100, 10**4


def play(kind):
    rng = np.random.default_rng(0)
    means, policy = rng.random(ARMS), kind(ARMS)
    policy.startGame()
    for luck in rng.random(HORIZON):
        arm = policy.choice()
        policy.getReward(arm, float(luck < means[arm]))


if __name__ == "__main__":
    with contextlib.redirect_stdout(io.StringIO()):
        from SMPyBandits.Policies import UCB, Thompson, klUCB

    for name, kind in {"ucb": UCB, "kl-ucb": klUCB, "thompson": Thompson}.items():
        report(name, HORIZON / best(partial(play, kind), 2), "pulls a second")
