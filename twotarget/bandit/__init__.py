"""The infinite-armed Bernoulli bandit: reservoirs, policies and three engines. No I/O."""
