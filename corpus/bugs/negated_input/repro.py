# Inductor ignores the lazy conj and neg bits of an input
import torch


def program(x):  # x: negated float32[2]
    return x + 1


def run(function):
    base = torch.tensor([1.0, 2.0], dtype=torch.float32)
    x = base.as_strided((2,), (1,), 0)._neg_view()
    return function(x)


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program))
torch.testing.assert_close(actual, expected)
