"""The 65th of 66 calls, each of another length, is wrong. The fault is planted, so `check` should say diverge."""

import torch


def wrong_on_66_elements(graph, example_inputs):
    return lambda *args: [out + 1 if len(out) == 66 else out for out in graph(*args)]


def program(x):
    return x * 2


compiled = torch.compile(program, backend=wrong_on_66_elements, dynamic=True)
for length in range(2, 68):
    compiled(torch.ones(length))
