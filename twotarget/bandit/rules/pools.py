"""The posterior mean, on which every rule falls back once the arms have run out."""

from twotarget.compiled import inlined


@inlined
def mean(
    successes: float, pulls: float, level: float, prior: tuple[float, float]
) -> tuple[float, float, float]:
    x = (prior[0] + successes) / (prior[0] + prior[1] + pulls)
    return x if x else 1e-30 / pulls, 0.0, 0.0
