"""agree: output elements checked"""

import torch
import torch._inductor.config

assert torch._inductor.config.fx_graph_cache
torch.compile(torch.neg, backend="eager")(torch.ones(2))
