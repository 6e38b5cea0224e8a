"""Work sent to other processes, or to a real Dask cluster on this computer, gives the numbers of one."""

import os
import signal
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import markercheck as mc
from markercheck import parallel
from markercheck.parallel import run_tasks, single_threaded

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield running


def test_shuffles_survive_a_worker_killed_midway(cluster, make_cohort):
    cohort, options = make_cohort(), {"selection": "lasso", "n_shuffles": 6000}
    alone = mc.shuffle_test(cohort, n_jobs=1, **options)
    killed, finished = [], threading.Event()

    def kill_a_busy_worker():
        while not killed and not finished.wait(0.002):
            for worker in list(cluster.scheduler.workers.values()):
                if worker.processing and not killed:
                    killed.append(worker.pid)
                    os.kill(worker.pid, signal.SIGKILL)

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    try:
        spread = mc.shuffle_test(cohort, scheduler=cluster.scheduler_address, **options)
    finally:
        finished.set()
        killer.join()
    assert killed
    assert np.array_equal(spread.null_distribution, alone.null_distribution)


def test_tasks_run_elsewhere_and_come_back_in_order(cluster):
    def work(task):
        time.sleep(0.01 * (5 - task))
        return task, os.getpid()

    tasks, processes = zip(*run_tasks(work, range(5), scheduler=cluster.scheduler_address), strict=True)
    assert tasks == (0, 1, 2, 3, 4)
    assert os.getpid() not in processes


@pytest.mark.parametrize("kind", ["yes-no", "competing"])
def test_every_kind_of_outcome_gives_the_same_numbers_on_a_cluster(cluster, make_cohort, kind):
    cohort = make_cohort(200, signal=0.5)
    third = np.arange(len(cohort)) % 3 == 0
    if kind == "yes-no":
        cohort = replace(cohort, time=np.ones(len(cohort)), yes_no=True)
    else:
        cohort = replace(cohort, event=cohort.event & ~third, competing=cohort.event & third)

    def numbers(**where):
        effect = mc.effect_size(cohort, horizon=None if cohort.yes_no else 10, repeats=3, **where)
        return [
            mc.primary_test(cohort, n_shuffles=200, **where).null_distribution,
            mc.shuffle_test(cohort, selection="lasso", n_shuffles=20, **where).null_distribution,
            effect.probabilities["combined"],
            effect.gain.interval,
        ]

    for spread, alone in zip(numbers(scheduler=cluster.scheduler_address), numbers(n_jobs=1), strict=True):
        assert np.array_equal(spread, alone)


def test_a_cluster_without_workers_is_named(monkeypatch):
    monkeypatch.setattr(parallel, "_WORKER_SECONDS", 0.2)
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty,
        pytest.raises(mc.InputError, match="has had no workers"),
    ):
        list(run_tasks(abs, [1, 2], scheduler=empty.scheduler_address))


def test_simulations_give_the_same_p_values_on_a_cluster(cluster):
    study = {"Noise": {"n_patients": 80, "n_markers": 3}}, {"Shuffle": {}}
    alone, spread = (
        mc.simulate_tests(*study, n_cohorts=60, n_shuffles=19, n_jobs=1, scheduler=address).pvalues
        for address in (None, cluster.scheduler_address)
    )
    assert spread.equals(alone)


def test_a_slow_function_moves_to_other_processes_with_the_same_shuffles(make_cohort, monkeypatch, tmp_path):
    monkeypatch.delenv("MARKERCHECK_JOBS", raising=False)

    def first_value(cohort):
        return cohort.data.m0.iloc[0]

    def slowly(cohort):
        (tmp_path / str(os.getpid())).touch()
        time.sleep(0.1)
        return first_value(cohort)

    alone, spread = (
        mc.shuffle_test(make_cohort(), statistic=statistic, n_shuffles=20, n_jobs=n_jobs).null_distribution
        for statistic, n_jobs in [(first_value, 1), (slowly, 2)]
    )
    assert len(list(tmp_path.iterdir())) > 1
    assert np.array_equal(spread, alone)


def test_the_limit_on_threads_outlasts_an_inner_one_and_ends_with_an_error():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with single_threaded():  # It loads the libraries.
        pass
    with threadpool_limits(2, "blas"):
        with pytest.raises(ZeroDivisionError), single_threaded():
            with single_threaded():
                assert threads() == {1}
            assert threads() == {1}
            raise ZeroDivisionError
        assert threads() == {2}
        with single_threaded():
            assert threads() == {1}
