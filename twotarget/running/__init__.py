"""From cells to statistics, through seeded blocks of runs. It knows no policy and no game."""
