"""inconclusive: call 2, line 8: no compiled graph ran"""

import torch

negate = torch.compile(lambda x: -x, backend="eager")
negate(torch.ones(2))
with torch.compiler.set_stance("force_eager"):
    negate(torch.ones(2))
