reservoir: [beta(1,2), {name: discrete, means: [0.9, 0.8, 0.5], label: textbook}]
supply: [3, 9]
batch: 5
policy:
  - bound
  - tuned(reservoir=uniform,horizon=80)
  - {name: ucb, c: [0.05, 20], best: true}
horizons: [10, 40]
x: supply
