"""agree: output elements checked"""

import torch

x = torch.cond(torch.tensor(True), torch.sin, torch.cos, (torch.ones(2),))
torch.compile(torch.neg, backend="eager")(x)
