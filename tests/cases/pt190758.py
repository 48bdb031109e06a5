"""With no activation memory budget, backward draws a new dropout mask. The gradient should equal y."""

import torch
import torch._functorch.config

torch._functorch.config.activation_memory_budget = 0.0


def program(x):
    return torch.nn.functional.dropout(x, 0.5)


torch.manual_seed(0)
x = torch.ones(64, requires_grad=True)
y = torch.compile(program)(x)
y.sum().backward()
