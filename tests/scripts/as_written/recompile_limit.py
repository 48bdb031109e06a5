"""inconclusive: Dynamo hit its recompile limit"""

import torch

torch._dynamo.config.cache_size_limit = 2
negate = torch.compile(lambda x: -x, backend="eager", dynamic=False)
for length in (2, 3, 4):
    negate(torch.ones(length))
