# Policies that return to old arms, each at its default pool size, beside the schedules.
reservoir: [uniform, "beta(1,2)"]
policy:
  - tuned
  - two-target
  - empirical-cbt
  - learning
  - recalling-run
  - greedy
  - thompson
  - kl-ucb
  - ucb
  - ucb-f
  - ucb-air
horizons: {from: 100, to: 1e5, per_decade: 1}
replicates: 500
plot: excess
