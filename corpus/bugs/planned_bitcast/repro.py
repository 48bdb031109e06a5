# Memory planning reuses a buffer that is returned through a bitcast
import torch


def program(x, y):  # x: uint8[4]; y: uint8[4]
    t0 = (y + 1).view(torch.float32)
    return x + 1, t0


def run(function):
    x = torch.arange(1, 5, dtype=torch.uint8)
    y = torch.arange(11, 15, dtype=torch.uint8)
    out = function(x, y)
    return out[1]


torch.set_num_threads(1)
expected = run(program)
actual = run(torch.compile(program, options={"memory_planning": True}))
torch.testing.assert_close(actual, expected, rtol=0, atol=0)
