"""Uses viewfuzz from Python, with code that has no file, as in a notebook."""

import threading

import torch
import viewfuzz

CELL = """
SCALE = 3
calls = []

def scaled(x):
    calls.append(1)
    return x * SCALE

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = torch.nn.BatchNorm1d(4)

    def forward(self, x, *, shift):
        return scaled(self.norm(x.add_(shift)))

def halve(x, y):
    x.unfold(0, 2, 2).mul_(0.5)
    return torch.ops.aten.add(y, 1) if torch.backends.cudnn.enabled else NEGATE(y)

NEGATE = torch.ops.aten.neg.default
"""
cell = globals()
exec(compile(CELL, "<cell 1>", "exec"), cell)
checker = viewfuzz.Checker(backend="aot_eager")


def raises(kind, words, action):
    try:
        action()
    except kind as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no {kind.__name__}")


def leaves_the_caller_alone():
    net, x = cell["Net"](), torch.randn(3, 4)
    before = x.clone(), torch.get_rng_state()
    verdict = checker.check(net, x, shift=1)
    assert verdict and verdict.entry["calls_judged"] == 1, verdict
    assert torch.equal(x, before[0]) and torch.equal(torch.get_rng_state(), before[1])
    assert net.norm.num_batches_tracked == 0 and net.norm.weight.grad is None and not cell["calls"]


def says_where_a_call_goes_wrong():
    verdict = checker.check(cell["halve"], torch.ones(5), torch.ones(2))
    assert not verdict and verdict.kinds == ("mutation",), verdict
    assert verdict.where == viewfuzz.Where(None, "<cell 1>", 18, "mul_"), verdict.where


def keeps_the_callers_modes():
    def only_under_autocast(x):
        assert (x @ x).dtype == torch.bfloat16 and not torch.is_grad_enabled()
        x.view(-1).unfold(0, 2, 2).mul_(2)

    with torch.no_grad(), torch.autocast("cpu"):
        raises(
            AssertionError,
            "diverge",
            lambda: checker.assert_compiles_right(only_under_autocast, torch.ones(3, 3)),
        )


def refuses_what_it_cannot_check():
    raises(TypeError, "compiled already", lambda: viewfuzz.check(torch.compile(torch.neg), 1))
    raises(TypeError, "not a Tensor", lambda: viewfuzz.check(torch.ones(1)))
    raises(TypeError, "cannot be copied", lambda: viewfuzz.check(print, threading.Lock()))


leaves_the_caller_alone()
says_where_a_call_goes_wrong()
keeps_the_callers_modes()
refuses_what_it_cannot_check()
