"""Clocks, and one line for each measurement."""

import subprocess
import sys
import time


def best(action, repeats=3):
    """The least of a few timings, in seconds."""
    timings = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        timings.append(time.perf_counter() - start)
    return min(timings)


# A child starts with its parent's peak memory, so a small process launches the one to measure.
_LAUNCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(*arguments, folder, repeats=3):
    """The seconds and peak megabytes of a whole Python process."""
    launch = [sys.executable, "-c", _LAUNCH, *arguments]
    runs = [
        subprocess.run(launch, cwd=folder, capture_output=True, text=True) for _ in range(repeats)
    ]
    if runs[0].returncode:
        raise SystemExit(runs[0].stderr)
    timings, peaks = zip(*(map(float, run.stdout.split()) for run in runs), strict=True)
    return min(timings), max(peaks) / (2**20 if sys.platform == "darwin" else 2**10)


def report(name, value, unit, at_least=None, at_most=None, detail=""):
    goal = ""
    if at_least is not None:
        goal = f"goal ≥ {at_least:,}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        goal = f"goal ≤ {at_most:,}: {'met' if value <= at_most else 'MISSED'}"
    number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    print(f"  {name:58}{number:>8} {unit:3} {goal:22}{detail}".rstrip(), flush=True)


def main(*sections):
    """Run the sections that the command line names, or all of them."""
    for section in sections:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(section.__doc__)
            section()
