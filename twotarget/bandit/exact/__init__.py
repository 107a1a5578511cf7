"""Expected regret with no sampling, for schedules."""
