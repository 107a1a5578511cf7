# The 2√n comparison, with the horizon unknown. Each m stays under 2 + 1/m in the limit.
reservoir: uniform
policy: two-target-anytime
m: [2, 3, 5, 10, 30]
horizons: {from: 1e3, to: 1e9, per_decade: 1}
replicates: 50000
plot: scaled_regret
