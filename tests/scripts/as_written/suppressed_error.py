"""diverge: raises ZeroDivisionError"""

import torch

torch._dynamo.config.suppress_errors = True
torch.compile(lambda x: -x, backend=lambda graph, inputs: 1 / 0)(torch.ones(2))
