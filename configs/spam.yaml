# Spam filtering turns from easy to hard as the cost of asking crosses 1/2.
# With no policy named, each game gets the one for its class.
game: spam(cost=[1/3, 1/2, 3/4, 1])
opponent: worst
horizons: {from: 1e3, to: 1e6, per_decade: 1}
replicates: 100
