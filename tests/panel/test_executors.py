import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

from lagwise import forecast_many
from lagwise.cli import main
from lagwise.panel.batch import outcomes
from lagwise.panel.executors import completed, executor_for
from tests.browser.driver import ROOT
from tests.panel.tables import KEYS, long, square
from tests.simulate import seasonal_sales


def assert_only_the_bad_tasks_are_lost(executor):
    found = dict(completed(((n, partial(square, n)) for n in range(12)), executor))

    assert isinstance(found.pop(3), Exception)
    assert isinstance(found.pop(4), ZeroDivisionError)
    assert found == {n: n**2 for n in range(12) if n not in (3, 4)}


def test_a_worker_that_dies_costs_its_task_alone_and_none_is_left():
    before = set(psutil.Process().children())
    with executor_for() as executor:
        assert_only_the_bad_tasks_are_lost(executor)

    assert set(psutil.Process().children()) <= before


def test_local_processes_take_over_from_a_pool_that_breaks():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert_only_the_bad_tasks_are_lost(pool)


def test_a_dask_cluster_gives_the_same_numbers(table, tmp_path):
    table.to_csv(tmp_path / "in.csv", index=False)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with executor_for(workers=1) as executor:
        local = forecast_many(table, 3, totals=True, executor=executor)

    with LocalCluster(n_workers=1, **options) as cluster, Client(cluster) as client:
        remote = forecast_many(table, 3, totals=True, executor=client)
        flags = ["--totals", "--horizon=3", f"--scheduler={cluster.scheduler_address}"]
        status = main(
            ["forecast", str(tmp_path / "in.csv"), *flags, f"--output={tmp_path}/o.parquet"]
        )

    assert status == 0
    for found in (remote, pd.read_parquet(tmp_path / "o.parquet")):
        pd.testing.assert_frame_equal(found[local.columns], local, rtol=1e-9)


def test_local_processes_finish_the_work_when_the_scheduler_is_lost():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}
    tasks, found = ((n, partial(time.sleep, 0.05)) for n in range(40)), {}

    cluster = LocalCluster(n_workers=1, threads_per_worker=1, protocol="tcp", **options)
    with cluster, executor_for(cluster.scheduler_address) as executor:
        for key, outcome in completed(tasks, executor, window=10):
            if not found:
                cluster.sync(cluster.scheduler.close)
            found[key] = outcome

    assert found == dict.fromkeys(range(40))


@pytest.fixture
def running(tmp_path):
    """A command that is under way, and its workers."""
    started = []

    def start(count):
        long({("R", f"S{n}"): seasonal_sales(n, 40) for n in range(count)}).to_csv(
            tmp_path / "t.csv", index=False
        )
        command = [sys.executable, "-m", "lagwise", "forecast", tmp_path / "t.csv", "--workers=2"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = psutil.Popen([*command, f"--by={KEYS[1]}", "--horizon=1"], cwd=ROOT, **pipes)
        started.append(process)
        while len(workers := process.children()) < 2:
            assert process.poll() is None
            time.sleep(0.05)
        return process, workers

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_traceback_and_no_worker(running, number):
    process, _ = running(500)

    process.send_signal(number)

    # The workers share its stderr, which therefore closes only once they are all gone.
    out, err = process.communicate(timeout=60)
    assert (out, "Traceback" in err) == ("", False)
    assert process.returncode in (128 + number, -signal.SIGKILL)


def test_a_killed_worker_loses_nothing(running):
    process, workers = running(8)

    workers[0].kill()

    out, _ = process.communicate(timeout=180)
    assert (process.returncode, out.count("\n")) == (0, 9)


def test_a_series_that_kills_its_worker_costs_no_other_of_its_chunk():
    with executor_for() as executor:
        found = dict(outcomes(range(200), lambda n: partial(square, n), executor))

    assert found.pop(3).failure.startswith("Its worker process died twice")
    assert found.pop(4).failure.startswith("ZeroDivisionError")
    assert found == {n: n**2 for n in range(200) if n not in (3, 4)}
