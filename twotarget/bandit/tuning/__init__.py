"""One arm's stopping problem, and the schedules and curves that come from it."""
