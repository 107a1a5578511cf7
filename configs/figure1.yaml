# Figure 1 of Bonald and Proutière (2013): the failure rate against a known horizon.
reservoir: [uniform, "beta(1,2)"]
policy: [single-target, two-target]
m: 3
horizons: {from: 10, to: 1e4, per_decade: 4}
method: [exact, simulate]
replicates: 2000
plot: failure_rate
