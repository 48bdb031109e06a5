"""inconclusive: a second derivative of the call at line 6"""

import torch

x = torch.ones(2, requires_grad=True)
y = torch.compile(lambda x: x * x, backend="aot_eager")(x)
torch.autograd.grad(y.sum(), x, create_graph=True)
