# After a graph break, a write that makes a returned view require grad fails a check
import torch


def program(x, y, z):  # x: int32[1]; y: float32[1] with grad; z: float32[2]
    t0 = z[1]
    torch._dynamo.graph_break()
    z.scatter_(0, x, y)
    return t0


def run(function):
    x = torch.tensor([1], dtype=torch.int32)
    y = torch.tensor([11.0], dtype=torch.float32).requires_grad_()
    z = torch.tensor([21.0, 22.0], dtype=torch.float32)
    out = function(x, y, z)
    out.sum().backward()


run(program)
run(torch.compile(program, backend="eager"))
