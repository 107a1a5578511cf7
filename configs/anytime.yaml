# The 2√n comparison, with the horizon unknown. Each m stays under 2 + 1/m in the limit.
reservoir: uniform
policy: [two-target-anytime, {name: tuned-anytime, up_to: 1e8}]
m: [2, 3, 5, 10, 30]
horizons: {from: 1e2, to: 1e9, per_decade: 1}
replicates: 25000
plot: scaled_regret
