import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_the_benchmark_makes_its_own_text_and_reports_each_figure(tmp_path):
    flags = ["--model=tm", "--sweep=vocab_size=300", "--tokens=20000", "--seconds=0.01"]
    line = [sys.executable, "-m", "experiments.scale.accelerators", f"--output={tmp_path}", *flags]
    subprocess.run(line, check=True, cwd=Path(__file__).parents[2])
    [case] = json.loads((tmp_path / "results.json").read_text())["cases"]
    assert (case["words"], case["bound_by"] in ("bytes", "operations")) == (300, True)
    assert all(case[name] > 0 for name in ("compile_seconds", "items_a_second", "peak_bytes"))
    assert (tmp_path / "results.png").read_bytes().startswith(b"\x89PNG")
