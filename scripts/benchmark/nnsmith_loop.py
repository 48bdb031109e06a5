"""NNSmith against torch.compile.

Its release on PyPI has no such backend, so this takes its generator, its input search and its
comparison, traces each model to an FX graph, and compiles that.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from torch.fx.experimental.proxy_tensor import make_fx

from .peer import measure, peer_parser, warm_process

OPS = 10
NOT_FINITE = {"inf": float("inf"), "nan": float("nan")}


def failure_of(case: dict[str, Any], device: str) -> str:
    """Empty if compiled agrees with eager within NNSmith's tolerance."""
    names: dict[str, Any] = {"torch": torch, "device": torch.device, **NOT_FINITE}
    exec(case["code"], names)
    owner = torch.nn.Module()
    vars(owner).update({name: value.to(device) for name, value in case["constants"].items()})
    inputs = [tensor.to(device) for tensor in case["inputs"]]
    with torch.no_grad():
        expected = names["forward"](owner, *inputs)
        torch._dynamo.reset()
        try:
            actual = torch.compile(names["forward"], fullgraph=True)(owner, *inputs)
        except Exception as error:
            cause = getattr(error, "inner_exception", error)
            return f"{type(cause).__name__}: {str(cause).strip()[:100]}"
    try:
        torch.testing.assert_close(actual, expected, rtol=1e-2, atol=1e-3, equal_nan=True)
    except AssertionError:
        return "results differ"
    return ""


def make_case(model_type: Any, opset: Any, seed: int) -> dict[str, Any]:
    from nnsmith.graph_gen import model_gen

    graph = model_gen(
        opset=opset, method="symbolic-cinit", seed=seed, max_nodes=OPS, max_elem_per_tensor=2**16
    )
    ir = graph.make_concrete()
    model = model_type.from_gir(ir)
    model.refine_weights()
    net = model.torch_model.eval()
    # Its own checks for NaN read values, which a trace cannot.
    net.debug_numeric = lambda tensors: None
    net.check_intermediate_numeric = net.use_gradient = False
    inputs = [x.to(model.device()) for x in (model.sat_inputs or net.get_random_inps()).values()]
    with torch.no_grad():
        traced = make_fx(lambda *tensors: net(*tensors))(*inputs)
    used = [node.target for node in traced.graph.nodes if node.op == "get_attr"]
    # The trace takes its inputs as one tree, and the case as plain arguments.
    traced.graph.set_codegen(torch.fx.graph.CodeGen())
    return {
        "code": traced.graph.python_code("self").src,
        "constants": {name: getattr(traced, name).detach() for name in used},
        "inputs": [x.detach() for x in inputs],
        "ops": ir.n_compute_inst(),
    }


def fuzz(model_type: Any, opset: Any, device: str, keep: Path | None) -> Iterator[tuple[int, str]]:
    while True:
        seed = random.getrandbits(32)
        try:
            case = make_case(model_type, opset, seed)
            failure = failure_of(case, device)
        except Exception:
            yield 0, ""  # a model that NNSmith cannot make, or that fails in eager
            continue
        if failure and keep:
            torch.save(case, keep / f"{seed}.pt")
        yield case["ops"], failure


def main() -> None:
    parser = peer_parser(__doc__)
    parser.add_argument("--keep", type=Path, help="a folder for the cases that fail")
    parser.add_argument("--replay", type=Path, help="run the cases in this folder instead")
    options = parser.parse_args()
    warm_process(options.device, options.cache)
    if options.replay:
        cases = (torch.load(path) for path in sorted(options.replay.glob("*.pt")))
        measure(((c["ops"], failure_of(c, options.device)) for c in cases), float("inf"))
        return

    from nnsmith.materialize import Model
    from nnsmith.narrow_spec import auto_opset
    from nnsmith.util import set_seed

    model_type = Model.init("torch", backend_target=options.device)
    model_type.add_seed_setter()
    opset = auto_opset(model_type)
    set_seed(options.seed)
    measure(fuzz(model_type, opset, options.device, options.keep), options.cpu_seconds)


if __name__ == "__main__":
    main()
