"""A gradient of over 4,194,304 elements is wrong. The fault is planted, so `check` should say diverge."""

import torch


def doubles_gradients(graph, example_inputs):
    return lambda *args: [2 * out - out.detach() for out in graph(*args)]


def program(weight):
    return weight[-4:] * 3


weight = torch.ones(4_194_304 + 1, requires_grad=True)
torch.compile(program, backend=doubles_gradients)(weight).sum().backward()
