# Each rival at its best setting, against the bound for every policy. They know different things:
# tuned is told the whole reservoir, two-target only its tail, and empirical-cbt nothing.
reservoir: [uniform, "beta(1,2)"]
policy:
  - bound
  - tuned
  - {name: two-target, m: 2..20, best: true}
  - empirical-cbt
  - {name: greedy, arms: &arms [5, 10, 20, 40, 80, 160, 320, 640, 1280, 2560], best: true}
  - {name: thompson, arms: *arms, prior: [flat, fitted], best: true}
  - {name: kl-ucb, arms: *arms, c: [0.03, 0.1, 0.3, 1], best: true}
  - {name: ucb, arms: *arms, c: [0.0003, 0.003, 0.03, 0.3, 2], best: true}
  - {name: ucb-air, c: [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 1], best: true}
horizons: [100, 1000, 1e4, 3e4]
replicates: 400
plot: excess
