"""The fifth of six alike calls is wrong. The fault is planted, so `check` should say diverge on any torch."""

import torch


def wrong_on_fives(graph, example_inputs):
    return lambda x: [out + 1 if x[0] == 5 else out for out in graph(x)]


def program(x):
    return x * 2


compiled = torch.compile(program, backend=wrong_on_fives)
for step in range(1, 7):
    compiled(torch.full((4,), float(step)))
