"""When to drop a single arm, and the schedules, indices and bound that come from that.

Every caller asks one question: if dropping an arm has a given cost, after which records should it
be dropped? `grid` says which records are considered, `backward` answers by backward induction with
the help of `steps`, and `solver` finds the cost at which a new arm just breaks even.

The callers are `search` (the policy `tuned`), `ladder` (`tuned-anytime`), `indices` (`gittins`) and
`ratio` (`bound`). Throughout, an arm's gap is θ* − θ, the expected regret of one pull of it.
"""
