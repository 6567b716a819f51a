"""Compiles each trainer's steps for an H100 on a machine that has none, and describes the code.

JAX_PLATFORMS=cpu python -m experiments.scale.compiling [--model=tm] [CORPUS...]

It needs `jax[cuda13]`, which `.ci/gpu` installs. It fails if a Tsetlin Machine's step has a
compare-and-swap. Without a corpus it makes up Zipf-distributed text.
"""

import re
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import jax
from absl import app, flags
from jax.experimental import topologies

from experiments.helpers import zipf
from experiments.helpers.timing import DEFAULTS
from wordbase.arrays.sharding import AXIS, Layout
from wordbase.text.preparing import prepare
from wordbase.training.trainer import on_mesh

# The H100 SXM's published figures, as XLA's `GpuTargetConfigProto`.
_H100 = """
gpu_device_info {
  threads_per_block_limit: 1024 threads_per_warp: 32 shared_memory_per_block: 49152
  shared_memory_per_core: 233472 threads_per_core_limit: 2048 core_count: 132 fpus_per_core: 128
  block_dim_limit_x: 2147483647 block_dim_limit_y: 65535 block_dim_limit_z: 65535
  memory_bandwidth: 3352320000000 l2_cache_size: 52428800 clock_rate_ghz: 1.98
  device_memory_size: 84942979072 shared_memory_per_block_optin: 232448
  cuda_compute_capability { major: 9 feature_extension: ACCELERATED_FEATURES }
  registers_per_core_limit: 65536 registers_per_block_limit: 65536
}
platform_name: "CUDA"
dnn_version_info { major: 9 minor: 10 }
device_description_str: "NVIDIA H100 80GB HBM3"
"""
_TOKENS = 16_000_000
_ROUNDS = 100  # By then, every phase has run.


def programs(trainer: Any, mesh: Any) -> list[tuple[Any, tuple[Any, ...]]]:
    """Each of the trainer's compiled steps, with its arguments on a mesh that need not exist."""
    layout = Layout(mesh, trainer.layout.specs)

    def placed(spec: jax.P, leaf: Any) -> jax.ShapeDtypeStruct:
        shape = [
            size + -size % mesh.size * (name == AXIS)
            for size, name in zip(leaf.shape, [*spec, *leaf.shape], strict=False)
        ]
        return jax.ShapeDtypeStruct(shape, leaf.dtype, sharding=jax.NamedSharding(mesh, spec))

    def abstract(tree: Any, specs: Any) -> Any:
        return jax.tree.map(placed, jax.tree.broadcast(specs, tree), tree)

    key, index = abstract((jax.random.key(0), trainer.index), jax.P())
    state = abstract(trainer.start(), layout.specs)
    arguments = (trainer.config._replace(layout=layout), key, state, 0, index)
    phases = dict.fromkeys(phase for number in range(_ROUNDS) for phase in trainer.phases(number))
    return [(on_mesh(phase), arguments) for phase in phases]


def launches(hlo: str, computation: str = "ENTRY") -> int:
    """The kernels, copies and library calls that a compiled module runs, loops counted in full."""
    body = hlo.split(f"\n{computation} ")[1].split("\n}")[0]
    loops = re.findall(r' while\(.*body=(%[\w.-]+).*"known_trip_count":\{"n":"(\d+)"', body)
    own = len(re.findall(r" (?:fusion|custom-call|copy|sort)\(", body))
    return own + sum(int(turns) * launches(hlo, name) for name, turns in loops)


class Code(NamedTuple):
    launches: int
    swapping: int
    scratch_bytes: int

    def __str__(self) -> str:
        return (
            f"{self.launches} launches, {self.swapping} kernels with compare-and-swap, "
            f"{self.scratch_bytes / 1e6:,.0f} MB of scratch memory"
        )


def describe(step: Any, arguments: tuple[Any, ...]) -> Code:
    with tempfile.TemporaryDirectory() as folder:
        dump = {"xla_dump_to": folder, "xla_dump_emitter_re": "ptx|llvm"}
        compiled = step.lower(*arguments).compile(dump)
        ptx = "".join(path.read_text() for path in Path(folder).glob("*.ptx"))
    if not (kernels := ptx.split(".entry ")[1:]):
        raise SystemExit("This version of XLA wrote no PTX.")
    swapping = sum(bool(re.search(r"atom\S*\.cas", kernel)) for kernel in kernels)
    scratch = compiled.memory_analysis().temp_size_in_bytes
    return Code(launches(compiled.as_text()), swapping, scratch)


def main(argv: list[str]) -> None:
    topology = topologies.get_topology_desc("h100", "cuda", target_config=_H100, topology="1x1x1")
    mesh, paths = jax.sharding.Mesh(topology.devices, AXIS), [Path(name) for name in argv[1:]]
    for kind in flags.FLAGS.model:
        trainer, settings = DEFAULTS[kind]
        corpus = prepare(paths, settings) if paths else zipf.corpus(_TOKENS, settings)
        for step, arguments in programs(trainer(corpus, settings), mesh):
            print(f"{kind} {step.__name__}: {(code := describe(step, arguments))}", flush=True)
            if code.swapping and kind != "fire":  # Its additions of floats depend on JAX's version.
                raise SystemExit("An integer step must have no compare-and-swap.")


if __name__ == "__main__":
    flags.DEFINE_multi_enum("model", list(DEFAULTS), list(DEFAULTS), "The models to compile.")
    app.run(main)
