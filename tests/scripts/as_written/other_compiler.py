"""inconclusive: a graph that something other than torch.compile compiled"""

import torch

torch.compile(torch.neg, backend="eager")(torch.ones(2))
torch._dynamo.optimize("aot_eager")(lambda x: x + 1)(torch.ones(2))
