# What a wrong prior costs: policies built for uniform, and played on Beta(1, 2).
reservoir: beta(1,2)
policy:
  - bound
  - tuned
  - tuned(reservoir=uniform)
  - two-target
  - two-target(reservoir=uniform)
  - empirical-cbt
  - empirical-gittins
horizons: {from: 100, to: 1e5, per_decade: 2}
replicates: 4000
plot: excess
