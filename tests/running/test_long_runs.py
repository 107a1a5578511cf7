"""Real processes, signals and a real Dask cluster on 127.0.0.1."""

import os
import resource
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support import ROOT, cli, launch, refusal, snapshot, write

# It notes who plays each run, and stalls after a few for as long as the file HOLD exists.
SLOW = """
import os, pathlib, time, twotarget

LOG, HOLD = pathlib.Path({folder!r}, "runs.log"), pathlib.Path({folder!r}, "hold")

@twotarget.policy("slow")
class Slow:
    def __init__(self):
        with LOG.open("a") as log:
            print(os.getpid(), file=log)
        while HOLD.exists() and len(players := LOG.read_text().split()) > 40:
            if len(set(players)) > 1:
                time.sleep(0.05)
            else:
                return time.sleep(0.05)
    def select(self): return 0
    def update(self, reward): pass
"""
JOB = "run --plugin slow.py --policy slow --horizons 20 --replicates 2000 --no-plot -o out/x.csv"


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def players():
    return [int(pid) for pid in Path("runs.log").read_text().split()]


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def start(tmp_path):
    """Starts the job, and returns once two processes are stalled in the middle of it."""
    write("slow.py", SLOW.format(folder=str(tmp_path)))
    started = []

    def start(line):
        write("runs.log", "")
        write("hold", "")
        started.append(process := launch(line, start_new_session=True))
        until(
            lambda: process.poll() is not None or (len(players()) > 40 and len(set(players())) > 1)
        )
        assert process.poll() is None, process.communicate()
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.mark.parametrize("blow", ["Ctrl-C", "main killed", "worker killed"])
def test_an_interrupted_run_loses_nothing_and_resumes(blow, start, monkeypatch):
    # As in a slim container, there is no pgrep. As on Windows, a process's parent never changes.
    site = write("site/sitecustomize.py", "import os; os.getppid = lambda pid=os.getppid(): pid")
    monkeypatch.setenv("PYTHONPATH", f"{site.parent.resolve()}{os.pathsep}{ROOT}")
    monkeypatch.setenv("PATH", "")
    cli("run --horizons 10 --no-plot -o out/x.csv")
    earlier = Path("out/x.csv").read_bytes()
    process = start(f"{JOB} --jobs 2")
    children = psutil.Process(process.pid).children(recursive=True)
    if blow == "Ctrl-C":
        os.killpg(process.pid, signal.SIGINT)
    else:
        worker = next(pid for pid in players() if pid != process.pid)
        os.kill(process.pid if blow == "main killed" else worker, signal.SIGKILL)
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == {"Ctrl-C": 130, "main killed": -9, "worker killed": 1}[blow]
    until(lambda: all(map(gone, children)))
    if blow != "main killed":
        assert errors.count("\n") == 1, errors
        assert sorted(os.listdir("out")) == ["x.csv", "x.json"]  # noqa: PTH208
    assert Path("out/x.csv").read_bytes() == earlier

    Path("hold").unlink()
    write("runs.log", "")
    cli(f"{JOB} --jobs 1")
    assert len(players()) <= 2000 - 25
    assert Path("out/x.csv").read_text() == cli(f"{JOB} -o -").stdout
    assert Path("out/previous/x.csv").read_bytes() == earlier


def test_ctrl_c_is_heard_inside_a_compiled_kernel():
    cli("run --policy thompson --horizons 10 -o -")
    process = launch("run --policy thompson --horizons 1e8 --replicates 1000 --jobs 1")
    until(lambda: psutil.Process(process.pid).cpu_times().user > 2.5)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=10)  # One run of this kernel takes several times as long.
    assert process.returncode == 130
    assert not snapshot()


def test_two_runs_with_one_output(start):
    process = start(f"{JOB} --jobs 2")
    assert "another twotarget run" in cli("run --horizons 10 -o out/x.csv", status=2).stderr
    Path("hold").unlink()
    assert process.wait(timeout=60) == 0
    assert "slow" in Path("out/x.csv").read_text()


def test_a_full_disk_leaves_the_earlier_results_whole():
    cli("run --horizons 10 --no-plot")
    before, line = snapshot(), "run --horizons 1..60 --no-plot"
    process = launch(
        line, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    )
    assert "could not be written" in process.communicate()[1]
    assert process.returncode == 1
    assert snapshot() == before
    cli(line)


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler and two workers, each in a folder of its own."""
    processes = []

    def dask(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        command += ["--dashboard-address", "127.0.0.1:0"]
        processes.append(
            subprocess.Popen(
                command, cwd=tmp_path_factory.mktemp("dask"), stderr=subprocess.DEVNULL
            )
        )

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    dask("scheduler", "--port", str(port))
    for _ in range(2):
        dask("worker", f"127.0.0.1:{port}", "--nthreads", "1", "--no-nanny")
    from distributed import Client

    try:
        with Client(f"127.0.0.1:{port}", timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield f"tcp://127.0.0.1:{port}"
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_bytes_although_a_worker_dies(start, cluster):
    items = write("items.csv", "rate\n0.1\n0.4\n0.45\n")
    line = f"{JOB} --reservoir catalogue(items.csv) --policy tuned,greedy --method exact,simulate"
    line = line.replace("--replicates 2000", "--precision 0.08")
    expected = cli(f"{line} --jobs 1 -o -").stdout
    write("helper.py", "def first(): return 0")
    write(
        "slow.py",
        "import helper" + Path("slow.py").read_text().replace("return 0", "return helper.first()"),
    )
    process = start(f"{line} --scheduler {cluster}")
    items.unlink()
    Path("slow.py").unlink()
    os.kill(players()[-1], signal.SIGKILL)
    Path("hold").unlink()
    assert process.wait(timeout=60) == 0, process.stderr.read()
    assert players().count(process.pid) == 1  # It only tried the class out.
    assert Path("out/x.csv").read_text() == expected


def test_an_address_that_is_no_address():
    assert "no scheduler answers" in refusal("run --horizons 10 --scheduler nonsense://127.0.0.1")
