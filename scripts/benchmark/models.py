"""Runs `check` on public models, as they are and with a fault in one of torch's lowerings."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .planting import Edit, plant, torch_of
from .processes import process_tree
from .runs import ROOT, VIEWFUZZ, Figures, target_flags

MODELS = ROOT / "tests/models"

LAST_LINES = "from . import kernel\n"
WRAPPER = """
import_submodule(kernel)


def _plant(right):
    def wrong(*args, **kwargs):
        return {wrong}

    return wrong


for _op in [getattr(aten.{op}, name) for name in aten.{op}.overloads()]:
    if _op in lowerings:
        lowerings[_op] = _plant(lowerings[_op])
"""
LOST = "args[0]"


def scaled(factor: float) -> str:
    return f"lowerings[aten.mul](right(*args, **kwargs), {factor})"


@dataclass(frozen=True)
class Fault:
    model: str
    lowering: str
    wrong: str
    module: str  # this and `op` are patterns for the first place that uses the lowering
    op: str


FAULTS = [
    Fault("minilm", "erf", scaled(1.01), r"layer\.0\.intermediate", "gelu"),
    Fault("minilm", "rsqrt", scaled(1.01), r"^embeddings\.LayerNorm", "layer_norm"),
    Fault("minilm", "tanh", scaled(1.01), r"pooler\.activation", "tanh"),
    Fault("minilm", "embedding", scaled(1.01), r"embeddings\.word_embeddings", "embedding"),
    Fault("minilm", "addmm", scaled(1.01), r"layer\.0\.attention\.self\.query", "linear"),
    Fault("distilgpt2_generate", "tanh", scaled(1.01), r"h\.0\.mlp\.act", "tanh"),
    Fault("distilgpt2_generate", "index_put_", LOST, r"h\.0\.attn", "index_copy_|setitem"),
    Fault("llama_bfloat16", "rsqrt", scaled(1.05), r"layers\.0\.input_layernorm", "rsqrt"),
    Fault("llama_bfloat16", "cos", scaled(1.05), "rotary_emb", "cos"),
    Fault("llama_bfloat16", "neg", LOST, r"layers\.0\.self_attn", "neg"),
    Fault("llama_bfloat16", "exp", scaled(1.05), r"layers\.0\.mlp\.act_fn", "silu"),
    Fault("resnet18", "relu", scaled(1.01), "^relu", "relu"),
    Fault("resnet18", "convolution", scaled(1.01), "^conv1", "conv2d"),
    Fault("resnet18", "mean", scaled(1.01), "avgpool", "adaptive_avg_pool2d"),
    Fault("vit_tiny", "erf", scaled(1.01), r"blocks\.0\.mlp\.act", "gelu"),
    Fault("vit_tiny", "cat", scaled(1.01), "^$", "cat"),
    Fault("distilbert_int8", "erf", scaled(1.01), r"layer\.0\.ffn", "gelu"),
    Fault("distilbert_int8", "mm", scaled(1.01), r"layer\.0\.attention\.q_lin", "linear"),
    Fault("gpt2_training", "tanh", scaled(1.05), r"h\.0\.mlp\.act", "tanh"),
    Fault("gpt2_training", "_unsafe_masked_index_put_accumulate", LOST, r"wte|wpe", "embedding"),
]


def measured(command: list[str]) -> tuple[str, Figures]:
    """With an empty compiler cache. The memory is that of all its processes at their peak."""
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile("w+") as out:
        variables = {**os.environ, "TMPDIR": cache}
        start, megabytes = time.monotonic(), 0.0
        process = subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL, env=variables)
        while process.poll() is None:
            tree = process_tree(process.pid)
            megabytes = max(megabytes, tree.megabytes() if tree else 0)
            time.sleep(0.5)
        out.seek(0)
        return out.read(), {
            "seconds": round(time.monotonic() - start),
            "megabytes": round(megabytes),
        }


def checked(script: Path, flags: list[str]) -> tuple[Figures, Figures]:
    text, cost = measured([VIEWFUZZ, "check", str(script), *flags, "--no-diagnosis", "--json"])
    return json.loads(text or "[{}]")[0], cost


def try_model(options: Namespace, script: Path) -> Figures:
    own = measured([options.python, str(script)])[1]
    entry, cost = checked(script, target_flags(options))
    figures = {
        "model": script.stem,
        **{key: entry.get(key) for key in ("verdict", "severity", "calls", "calls_judged")},
        "said": [entry.get("reason"), *entry.get("details", []), *entry.get("notes", [])],
        "script": own,
        "ratios": {key: round(cost[key] / own[key], 1) for key in own},
    }
    print(figures, file=sys.stderr, flush=True)
    return figures


def try_fault(options: Namespace, fault: Fault) -> Figures:
    folder = options.output / "models" / f"{fault.model}-{fault.lowering}"
    code = LAST_LINES + WRAPPER.format(op=fault.lowering, wrong=fault.wrong)
    edit = Edit("lowerings", "_inductor/lowering.py", LAST_LINES, LAST_LINES, code)
    if not (planted := plant(options, torch_of(options.python), [edit], folder)):
        raise RuntimeError("this torch's lowering.py has no place for a fault")
    entry = checked(MODELS / f"{fault.model}.py", planted.target)[0]
    shutil.rmtree(folder / "site")
    where = entry.get("where") or {}
    is_caught = entry.get("severity") == "high"
    figures = {
        "fault": folder.name,
        "caught": is_caught,
        "placed": is_caught
        and bool(re.search(fault.module, where.get("module") or ""))
        and bool(re.fullmatch(fault.op, where.get("op") or "")),
        "where": [where.get("module"), where.get("op")],
        "said": [entry.get("verdict"), entry.get("reason"), *entry.get("details", [])[:1]],
    }
    print(figures, file=sys.stderr, flush=True)
    return figures


def models(options: Namespace) -> Figures:
    scripts = [
        script
        for script in sorted(MODELS.glob("*.py"))
        if script.stem != "hub" and re.search(options.models, f"right {script.stem}")
    ]
    faults = [
        one for one in FAULTS if re.search(options.models, f"wrong {one.model} {one.lowering}")
    ]
    with ThreadPoolExecutor(options.jobs) as pool:
        right = pool.map(lambda script: try_model(options, script), scripts)
        wrong = list(pool.map(lambda fault: try_fault(options, fault), faults))
        counts = {key: sum(one[key] for one in wrong) for key in ("caught", "placed")}
        return {"right": list(right), "faults": len(wrong), **counts, "each": wrong}
