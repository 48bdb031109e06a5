"""A backend with a known fault, with which `doctor` proves that a miscompile would be seen."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch


def one_ulp_up(tensor: torch.Tensor) -> torch.Tensor:
    return torch.nextafter(tensor, torch.full_like(tensor, float("inf")))


def plant_fault(backend: str) -> Callable[..., Any]:
    """The named backend, given a graph whose float outputs are one unit in the last place high."""

    def faulty(graph: torch.fx.GraphModule, inputs: list[torch.Tensor]) -> Any:
        output = next(node for node in graph.graph.nodes if node.op == "output")
        with graph.graph.inserting_before(output):
            output.args = torch.fx.map_arg(
                output.args, lambda node: graph.graph.call_function(one_ulp_up, (node,))
            )
        graph.recompile()
        return torch._dynamo.lookup_backend(backend)(graph, inputs)

    return faulty
