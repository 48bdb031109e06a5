"""inconclusive: later calls may be missing: line 7: FileNotFoundError"""

import torch

negate = torch.compile(torch.neg, backend="eager")
negate(torch.ones(2))
negate(torch.load("no-such-batch.pt"))
