"""The fault is in a backend that the script defines, so no captured program can show it."""

import torch


def forgets_relu(graph, example_inputs):
    for node in graph.graph.nodes:
        if node.target is torch.relu:
            node.target = torch.clone
    graph.recompile()
    return graph


def function(x, y):
    a = x * y
    b = torch.relu(a - 3)
    c = b.sum(0)
    return c + 1


unused = torch.zeros(3)
print(torch.compile(function, backend=forgets_relu)(torch.randn(4, 4), torch.randn(4, 4)))
