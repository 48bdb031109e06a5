"""diverge: the gradient's error, as a share of the forward pass's slope"""

import planted
import torch


def another_mask_in_backward(out):
    return out.detach() + torch.nn.functional.dropout(x - x.detach(), 0.25) * 0.5


def halved(x):
    return torch.nn.functional.dropout(x, 0.25) * 0.5


def backend(graph, example_inputs):
    inner = planted.always(another_mask_in_backward)(graph, example_inputs)
    return lambda *args: (torch.rand(1), inner(*args))[1]


x = torch.ones(64, requires_grad=True)
torch.compile(halved, backend=backend)(x)
