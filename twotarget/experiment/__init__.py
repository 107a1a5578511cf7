"""From a config to cells, through the runner, to a table and its figure. All the I/O is here."""
