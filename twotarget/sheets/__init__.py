"""CSV files as people save them: catalogues, schedules and the outcomes of games."""
