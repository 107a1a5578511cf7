# What a budget of pulls can earn on new items like those in a (synthetic) catalogue.
reservoir: {name: catalogue, file: synthetic-items.csv}
policy:
  - tuned
  - {name: greedy, arms: [30, 300]}
  - {name: thompson, arms: [10, 30]}
  - {name: schedule, targets: [0], label: random play}
horizons: {from: 1e3, to: 1e5, per_decade: 2}
replicates: 250
plot: successes
