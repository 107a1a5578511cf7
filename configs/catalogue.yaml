# What a budget of pulls can earn on new items like those in a (synthetic) catalogue.
reservoir: {name: catalogue, file: synthetic-items.csv}
policy:
  - bound
  - tuned
  - {name: greedy, arms: &arms [5, 10, 20, 40, 80, 160, 320], best: true}
  - {name: thompson, arms: *arms, prior: [flat, fitted], best: true}
  - {name: ucb, arms: *arms, c: [0.001, 0.003, 0.01, 0.03, 0.1], best: true}
  - {name: schedule, targets: [0], label: random play}
horizons: {from: 1e3, to: 1e5, per_decade: 1}
replicates: 400
plot: successes
