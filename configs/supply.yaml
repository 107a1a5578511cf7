# The paper's closing question: finitely many arms, and a short horizon.
# Regret is against the best arm that exists. "best" may leave some of the arms untried.
reservoir: uniform
supply: [2, 5, 10, 20, 50, 100, 300, 1000]
policy:
  - two-target
  - gittins
  - empirical-gittins
  - kl-ucb
  - thompson
  - {name: kl-ucb, arms: &arms [5, 10, 20, 40, 80], c: [0.03, 0.1, 0.3, 1], best: true}
  - {name: thompson, arms: *arms, best: true}
horizons: 1000
replicates: 2500
x: supply
