"""Loops that are sequential by nature. Importing one imports numba, so callers do it late."""
