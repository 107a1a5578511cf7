# Policies that never return to an arm, by their excess over the bound for every policy.
reservoir: [uniform, "beta(1,2)"]
policy:
  - bound
  - single-target
  - {name: two-target, m: [3, 5, 9]}
  - cbt
  - tuned
  - {name: optimal, up_to: 1e4}
horizons: {from: 100, to: 1e6, per_decade: 2}
plot: excess
