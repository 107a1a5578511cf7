# Other tails: regret/n^(β/(β+1)) against the lower bound's C(α, β) and each policy's own limit.
reservoir: ["beta(2,0.5)", "beta(0.5,1)", "beta(1,2)", "beta(2,3)"]
policy: [single-target, two-target]
m: [3, 20]
horizons: {from: 1e3, to: 1e17, per_decade: 1}
replicates: 100000  # For the few cells that no exact route reaches.
plot: scaled_regret
