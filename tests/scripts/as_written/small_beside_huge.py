"""inconclusive: eager and compiled differ in output[1]"""

import planted
import torch

x = torch.ones(64)
x[0] = 1e12
with torch._dynamo.config.patch(capture_scalar_outputs=True):
    torch.compile(lambda x: x.sqrt() * x[1].item() * x, backend=planted.always(lambda y: y + 1))(x)
