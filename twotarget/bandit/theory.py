"""A reservoir's tail, and the lower bound that it sets."""

from dataclasses import dataclass
from fractions import Fraction

from twotarget.bandit.roots import log, power


@dataclass(frozen=True)
class Tail:
    """P(θ > u) ~ α(1 − u)^β as u → 1.

    Both are fractions, so that targets come out right where a root is a whole number, and because
    α overflows a float on a narrow reservoir.
    """

    alpha: Fraction
    beta: Fraction

    @property
    def gamma(self) -> float:
        """γ = 1/(β + 1)."""
        return float(1 / (self.beta + 1))

    @property
    def exponent(self) -> float:
        """The least regret grows as n to this power, βγ."""
        return float(self.beta / (self.beta + 1))

    @property
    def constant(self) -> float:
        """C = ((β + 1)/α)^γ: as n grows, no policy's regret stays below C·n^(βγ)."""
        return power((self.beta + 1) / self.alpha, self.gamma)

    @property
    def anytime_constant(self) -> float:
        """C·e^(−e), where e = βγ: the conjectured limit for an unknown horizon, 2 on uniform."""
        return self.constant * self.exponent**-self.exponent

    def record(self) -> dict[str, float]:
        """The tail as floats, for a manifest."""
        if abs(log(self.alpha)) < 700:
            return {"alpha": float(self.alpha), "beta": float(self.beta)}
        return {"log_alpha": log(self.alpha), "beta": float(self.beta)}
