"""The Bernoulli bandit: a policy gives a rule, which an engine plays in a world. No I/O."""
