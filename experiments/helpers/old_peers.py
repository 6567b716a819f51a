"""Runs tmu and glove-python, which have no build for a current Python, in an older one."""

import functools
import os
import subprocess
from pathlib import Path

_ENVIRONMENT = Path(__file__).parents[2] / ".venv-peers"
_REQUIREMENTS = ("tmu==0.8.3", "bicleaner-ai-glove==0.2.1", "numpy<2", "scipy<1.14")


def run(script: str, *arguments: object) -> str:
    """Runs a file of this folder, and returns what it printed."""
    line = list(map(str, (_python(), Path(__file__).with_name(script), *arguments)))
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{script} failed:\n{done.stderr}")
    return done.stdout


@functools.cache
def _python() -> Path:
    python = _ENVIRONMENT / "bin" / "python"
    if not python.exists():
        if not (old := os.environ.get("PEERS_PYTHON")):
            raise SystemExit("tmu and glove-python need Python 3.11. Set PEERS_PYTHON to its path.")
        subprocess.run([old, "-m", "venv", _ENVIRONMENT], check=True)
    subprocess.run([python, "-m", "pip", "install", "-qqq", *_REQUIREMENTS], check=True)
    return python
