reservoir:
  - beta(1,2)
  - {name: catalogue, file: items.csv, label: "=items"}
policy:
  - {name: two-target, l1: 1, l2: 9}
  - {name: greedy, arms: [3, 9]}
  - {name: optimal, up_to: 50}
m: 2..3
horizons: {from: 10, to: 100, per_decade: 1}
method: [exact, simulate]
precision: 0.1
seed: 4
plot: successes
