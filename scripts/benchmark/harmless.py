"""Runs the gate on patches that break nothing, and on the same torch. It must stay green."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor

from .hand_slips import ALIASES, CPP, GUARDS, LOWERING, SCHEDULER, TRITON, WRAPPERS
from .planting import Edit, plant, torch_of
from .runs import VIEWFUZZ, Figures, target_flags

PATCHES = {
    "same torch": [],
    "AOTAutograd": [
        Edit(*WRAPPERS, "def merge_view_inputs", "no_false_sharing) <= 1", "no_false_sharing) < 2"),
        Edit(*ALIASES, "def gen_alias_from_base", "abt is not b", "b is not abt"),
    ],
    "guards": [Edit(*GUARDS, "def TENSOR_MATCH", "tensor_name = self", "tensor_name = _ = self")],
    "lowerings and scheduler": [
        Edit(*LOWERING, "def slice_scatter(", "if step != 1:", "if not step == 1:"),
        Edit(
            *SCHEDULER,
            "class SchedulerNode(",
            "read_dep.index == write_dep.index",
            "write_dep.index == read_dep.index",
        ),
    ],
    # These change the generated code of most programs.
    "generated code": [
        Edit(*TRITON, "class TritonOverrides", "({x} != 0)", "(({x}) != 0)"),
        Edit(*CPP, "class CppVecOverrides", "{a} * {b}", "({a}) * ({b})"),
        Edit("", "_inductor/ops_handler.py", "class BasicMathOpsMixin", "{a} + {b}", "({a} + {b})"),
    ],
}


def run_gate(options: Namespace, name: str, seed: int, jobs: int) -> Figures:
    folder = options.output / "harmless" / re.sub(r"\W+", "-", name)
    folder.mkdir(parents=True)
    if not PATCHES[name]:
        flags = [*target_flags(options), "--baseline", options.python]
    elif planted := plant(options, torch_of(options.python), PATCHES[name], folder):
        flags = planted.target + planted.baseline
    else:
        raise RuntimeError(f"this torch has no place for the harmless patch to {name}")
    flags += ["--jobs", str(jobs), "--seed", str(seed), "--time", options.time, "--json"]
    with open(folder / "fuzz.log", "w") as log:
        command = [VIEWFUZZ, "fuzz", *flags, "--db", str(folder / "harmless.db")]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=log, check=False)
    shutil.rmtree(folder / "site", ignore_errors=True)
    if not done.stdout:
        raise RuntimeError(f"a campaign failed; see {log.name}")
    result = json.loads(done.stdout)
    kept = "programs", "hits", "regressions", "changed_lines", "changed_lines_reached", "problem"
    return {"exit_code": done.returncode, **{key: result[key] for key in kept}}


def harmless(options: Namespace) -> Figures:
    names = [name for name in PATCHES if re.search(options.patches, name)]
    if not names:
        raise RuntimeError(f"--patches matches none of: {', '.join(PATCHES)}")
    jobs = max(1, options.jobs // len(names))
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = {
            name: pool.submit(run_gate, options, name, options.seeds[0] + number, jobs)
            for number, name in enumerate(names)
        }
    return {name: run.result() for name, run in runs.items()}
