# An output that an autograd.Function marks as non-differentiable requires grad
import torch

device = "cpu"


class Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx, left, right):
        ctx.save_for_backward(left, right)
        total = left + right
        ctx.mark_non_differentiable(total)
        return left * right, total, left - right

    @staticmethod
    def backward(ctx, of_product, of_total, of_difference):
        left, right = ctx.saved_tensors
        of_right = of_product * left if ctx.needs_input_grad[1] else None
        return of_product * right + of_difference * 2, of_right


log = None  # set for each call


def program(x, p):  # x: float32[2]
    t0 = x + 1
    log.append(Product.apply(p, p)[1 % 3])
    return t0


def run(function):
    global log
    x = torch.tensor([1.0, 2.0], dtype=torch.float32)
    p = torch.tensor([2.0, -1.0, 1.0, 3.0], dtype=torch.float64, device=device, requires_grad=True)
    log = []
    function(x, p)
    return repr(log)


expected = run(program)
actual = run(torch.compile(program, backend="eager"))
assert actual == expected, (actual, expected)
