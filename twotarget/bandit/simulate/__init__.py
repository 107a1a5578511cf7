"""The simulation engine: many runs at once in numpy, at a cost per arm rather than per pull.

Counts are held as floats, which are exact far beyond the longest simulated horizon.
"""
