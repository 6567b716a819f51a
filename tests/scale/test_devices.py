"""Several CPU devices, and two processes on loopback. Each needs an interpreter of its own."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import tmjax
from tests import planted
from tests.scale import cases

ROOT = Path(__file__).parents[2]
WORKER = """
import sys, numpy as np
from tests.scale import cases
from wordbase.training import processes
folder, kinds, *peers = sys.argv[1:]
if peers:
    processes.connect(peers[0], 2, int(peers[1]))
for kind in kinds.split():
    leaves = cases.steps(kind, devices=1 if peers else 4)
    if processes.is_leader():
        np.savez(f"{folder}/{kind}-{'processes' if peers else 'devices'}", *leaves)
"""


@contextlib.contextmanager
def started(*lines, devices=1):
    environment = {**os.environ, "JAX_NUM_CPU_DEVICES": str(devices), "JAX_PLATFORMS": "cpu"}
    options = {"cwd": ROOT, "env": environment, "stderr": subprocess.PIPE, "text": True}
    running = [subprocess.Popen([sys.executable, *map(str, line)], **options) for line in lines]
    try:
        yield running
    finally:
        for process in running:
            process.kill()
            process.communicate()


def finished(*lines, devices=1, status=0):
    with started(*lines, devices=devices) as running:
        errors = [process.communicate(timeout=300)[1] for process in running]
    assert [process.returncode for process in running] == [status] * len(lines), errors
    return errors


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


def training(corpus, folder, *flags):
    line = ["-m", "tmjax", "train", f"--corpus={corpus}", f"--workdir={folder}", "--quiet"]
    return [*line, "--config.clauses=16", "--config.checkpoint_seconds=0", *flags]


def as_peers(*lines):
    shared = [f"--coordinator={free_address()}", f"--processes={len(lines)}"]
    return [[*line, *shared, f"--process={number}"] for number, line in enumerate(lines)]


def test_four_devices_give_the_default_machines_state(tmp_path):
    finished(["-c", WORKER, tmp_path, "tm"], devices=4)
    cases.assert_same("tm", np.load(tmp_path / "tm-devices.npz").values(), cases.steps("tm"))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, address = tmp_path_factory.mktemp("devices"), free_address()
    worker = ["-c", WORKER, folder, " ".join(cases.SETTINGS)]
    finished(worker, [*worker, address, 0], [*worker, address, 1], devices=4)
    return folder


@pytest.mark.parametrize("kind", list(cases.SETTINGS))
@pytest.mark.slow
def test_devices_and_processes_do_not_change_the_state(kind, results):
    expected = cases.steps(kind)
    for name in ("devices", "processes"):
        cases.assert_same(kind, np.load(results / f"{kind}-{name}.npz").values(), expected)


@pytest.mark.slow
def test_a_run_outlives_a_killed_process_and_resumes_on_other_devices(corpus_file, tmp_path):
    run, elsewhere = tmp_path / "run", tmp_path / "no shared disk"
    lines = [training(corpus_file, each, "--config.rounds=600") for each in (run, elsewhere)]
    with started(*as_peers(*lines)) as (leader, other):
        while leader.poll() is None and len(list(run.glob("checkpoint-*[1-9]??"))) < 1:
            time.sleep(0.005)
        other.kill()
        assert "A process stopped" in leader.communicate(timeout=60)[1]
    logged = (run / "metrics.jsonl").read_text().splitlines()
    saved = int(max(run.glob("checkpoint-*")).name.split("-")[1])
    assert saved in [json.loads(line)["rounds"] for line in logged[-2:]]
    assert saved < 600

    copy = shutil.copytree(run, tmp_path / "copy")
    finished(*as_peers(*lines))
    finished(training(corpus_file, copy, "--config.rounds=600"), devices=3)
    tmjax.train(corpus_file, tmp_path / "whole", clauses=16, rounds=600, progress=False)
    for folder in (run, copy):
        assert planted.contents(folder / "model") == planted.contents(tmp_path / "whole" / "model")
        lines = (folder / "metrics.jsonl").read_text().splitlines()
        assert lines[: len(logged) - 1] == logged[:-1]
        assert [json.loads(line)["rounds"] for line in lines] == list(range(25, 601, 25))
    assert not elsewhere.exists()


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--config.seed=1", "differ in their settings"),
        ("--corpus=README.md", "differ in their corpus"),
        ("--corpus=missing.txt", "no file or folder at missing.txt"),
    ],
)
@pytest.mark.slow
def test_one_processs_mistake_stops_both(corpus_file, tmp_path, flag, message):
    line = training(corpus_file, tmp_path / "run")
    assert all(message in error for error in finished(*as_peers(line, [*line, flag]), status=1))
    assert not (tmp_path / "run").exists()


def test_too_many_devices_are_refused():
    with pytest.raises(tmjax.InputError, match="devices=999, but JAX sees"):
        tmjax.train(planted.sentences(), devices=999)
