# What it costs not to know the reservoir. tuned is told all of it, thompson's pool is sized by its
# tail where it has one, and the others are told nothing.
reservoir:
  - uniform
  - uniform(0,0.5)
  - beta(2,18)
  - beta(50,150)
  - beta(4,250)
  - {name: discrete, means: [0.01, 0.05], weights: [9, 1], label: "90% at 0.01, 10% at 0.05"}
policy: [tuned, empirical-gittins, empirical-gittins-anytime, empirical-cbt, thompson, random]
horizons: 3e4
replicates: 400
plot: successes
