"""A run that is stopped at any moment, or runs out of disk, resumes to the unbroken result."""

import os
import resource
import shutil

import pytest

import firejax.training
import tmjax
from tests import planted

RUNS = {
    "tm": (tmjax, {**planted.QUICK, "rounds": 60}),
    "fire": (firejax, {"pairs": 12_000, "layers": 1, "locations": 2}),
}


@pytest.fixture(params=["tm", pytest.param("fire", marks=pytest.mark.slow)])
def train(request, corpus_file):
    package, settings = RUNS[request.param]
    return lambda run: package.train(
        corpus_file, run, progress=False, checkpoint_seconds=0, **settings
    )


def outcome(run):
    """The model, the checkpoint and the metrics, less their times, and the run's other entries."""
    lines = (run / "metrics.jsonl").read_text().splitlines()
    metrics = [[part for part in line.split(",") if "seconds" not in part] for line in lines]
    entries = {path.name for path in run.iterdir() if path.name != ".lock"}
    return planted.contents(run / "model"), metrics, entries


def test_a_kill_between_any_two_changes_to_the_disk(train, tmp_path, monkeypatch):
    """A kill leaves the folder as it is at that moment, so a copy stands for one."""
    whole, copies, is_copying = tmp_path / "whole", [], []

    def after_a_copy(change):
        def changed(*arguments, **options):
            if not is_copying and whole.exists():
                is_copying.append(True)
                copies.append(shutil.copytree(whole, tmp_path / str(len(copies))))
                is_copying.clear()
            return change(*arguments, **options)

        return changed

    with monkeypatch.context() as patch:
        for name in ("fsync", "rename", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, after_a_copy(getattr(os, name)))
        train(whole)
    assert len(copies) > 40
    for copy in copies:
        train(copy)
        assert outcome(copy) == outcome(whole)


@pytest.mark.slow
def test_a_disk_that_fills_at_any_file(train, tmp_path):
    train(tmp_path / "whole")
    limits, failures = resource.getrlimit(resource.RLIMIT_FSIZE), 0
    for size in sorted({len(each) for each in planted.contents(tmp_path / "whole").values()})[1:]:
        run = tmp_path / str(size)
        for allowed in (size - 1, size + 40):
            resource.setrlimit(resource.RLIMIT_FSIZE, (allowed, limits[1]))
            try:
                train(run)
            except OSError as error:
                failures += f"Cannot write in {run}: " in str(error)
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        train(run)
        assert outcome(run) == outcome(tmp_path / "whole")
    assert failures > 10
