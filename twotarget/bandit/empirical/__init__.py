"""Empirical Bayes for arms: learn the reservoir from the counts, and index each arm under it.

`grid` holds a law of θ on a few dozen points. `tally` gathers equal records, `prior` learns the
reservoir from them, and `index` gives an arm's Gittins index in closed form. `model` keeps all that
for a run's arms, and `player` plays by it, as the policy `empirical-gittins`.

Constants that are said to be tuned were chosen by simulation, on the cases that
`benchmarks/untold.py` marks as such. It also plays others, which had no part in the choice.
"""
