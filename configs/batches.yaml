# What it costs when results come only in batches. There are 2,000 arms to choose from.
reservoir: [uniform, "beta(2,18)"]
supply: 2000
batch: [1, 10, 100, 1000, 5000]
policy:
  - gittins
  - tuned
  - {name: thompson, arms: &arms [15, 40, 100, 250, 600], prior: fitted, best: true}
  - {name: ucb, arms: *arms, c: [0.003, 0.01, 0.03, 0.1], best: true}
horizons: 1e4
replicates: 250
plot: successes
x: batch
