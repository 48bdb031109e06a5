"""An output of over 8,388,608 elements is wrong. The fault is planted, so `check` should say diverge."""

import torch


def adds_one(graph, example_inputs):
    return lambda *args: [out + 1 for out in graph(*args)]


def program(x):
    return x * 2


torch.compile(program, backend=adds_one)(torch.ones(8_388_608 + 1))
