# The √(2n) comparison. Each m tends to √2·(1 + 1/(2m)), and the run policy to 2.
reservoir: uniform
policy: [single-target, two-target]
m: [2, 3, 10, 30, 200]
horizons: {from: 1e4, to: 1e18, per_decade: 1}
replicates: 100000  # For m = 200 at n = 1e8, the one cell that no exact route reaches.
plot: scaled_regret
