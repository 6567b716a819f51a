"""Kills real training runs, and fills their disk, and checks that each ends as an unbroken one.

python -m experiments.scale.faults [--small_disk=FOLDER] CORPUS...
"""

import contextlib
import filecmp
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from absl import app, flags

from experiments.helpers import corpora
from wordbase.files.atomic import PARTIAL_PREFIX

KILLS = flags.DEFINE_integer("kills", 20, "How often each run is killed. Half aim at a save.")
SMALL_DISK = flags.DEFINE_string("small_disk", None, "A folder on a disk of under 2 GB, to fill.")

RUNS = {
    "tmjax": ["--config.vocab_size=5000", "--config.rounds=1000"],
    "firejax": ["--config.vocab_size=5000", "--config.locations=1", "--config.pairs=160000000"],
}
FILLS = 3


def logged_lines(run: Path) -> int:
    metrics = run / "metrics.jsonl"
    return metrics.read_bytes().count(b"\n") if metrics.exists() else 0


def is_saving(run: Path) -> bool:
    return any(run.glob(f"{PARTIAL_PREFIX}*"))


def wait(process: subprocess.Popen[str], is_time: Callable[[], bool]) -> None:
    while process.poll() is None and not is_time():
        time.sleep(0.001)


def kill(process: subprocess.Popen[str], run: Path, chance: random.Random, number: int) -> str:
    if number % 2:
        wait(process, lambda: is_saving(run))
    time.sleep(chance.uniform(0, 0.005 if number % 2 else 0.4))
    process.kill()
    if process.wait() >= 0:
        return "too late"
    return "killed in a save" if is_saving(run) else "killed"


def fill(process: subprocess.Popen[str], run: Path, chance: random.Random, _: int) -> str:
    ballast = run.with_name("ballast")
    with contextlib.suppress(OSError), ballast.open("wb", buffering=0) as file:
        for _ in range((shutil.disk_usage(run).free - chance.randrange(1 << 16)) // 4096):
            file.write(bytes(4096))
    message = process.communicate()[1].strip()
    ballast.unlink()
    return f"status {process.returncode}: {message}"


def trial(
    line: list[str], whole: Path, place: str | None, fault: Callable[..., str], count: int
) -> bool:
    chance = random.Random(0)
    with tempfile.TemporaryDirectory(dir=place) as folder:
        run = Path(folder) / "run"
        line = [*line, f"--workdir={run}"]
        moments = sorted(chance.sample(range(1, logged_lines(whole) - 1), count))
        for number, moment in enumerate(moments):
            with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
                wait(process, lambda: logged_lines(run) >= moment)  # noqa: B023
                print(
                    f"  after log line {moment}: {fault(process, run, chance, number)}", flush=True
                )
        subprocess.run(line, check=True, stdout=subprocess.DEVNULL)
        names = [path.name for path in (whole / "model").iterdir()]
        same = filecmp.cmpfiles(whole / "model", run / "model", names, shallow=False)[0] == names
    print(f"  The model is {'the same' if same else 'DIFFERENT'}.", flush=True)
    return same


def main(argv: list[str]) -> int:
    if SMALL_DISK.value and shutil.disk_usage(SMALL_DISK.value).total > 2e9:
        raise SystemExit(
            "--small_disk is filled, so it must be a disk of under 2 GB, as a tmpfs is."
        )
    corpus, results = [f"--corpus={path}" for path in corpora.paths(argv)], []
    for program, settings in RUNS.items():
        line = [sys.executable, "-m", program, "train", *corpus, *settings, "--quiet"]
        line.append("--config.checkpoint_seconds=0")
        with tempfile.TemporaryDirectory() as whole:
            subprocess.run([*line, f"--workdir={whole}"], check=True)
            results.append(trial(line, Path(whole), None, kill, KILLS.value))
            if SMALL_DISK.value:
                results.append(trial(line, Path(whole), SMALL_DISK.value, fill, FILLS))
    return int(not all(results))


if __name__ == "__main__":
    app.run(main)
