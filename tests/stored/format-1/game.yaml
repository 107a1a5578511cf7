game: [spam(cost=1), {loss: [[1, 0], [0, 1]], feedback: [[sold, sold], [good, bad]]}]
opponent: [worst, [0.4, 0.6]]
horizons: 100
replicates: 300
