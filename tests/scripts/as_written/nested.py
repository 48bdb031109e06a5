"""diverge: output[0]: eager 4.0, compiled 5.0"""

import planted
import torch

inner = torch.compile(lambda x: x * 2, backend=planted.always(lambda out: out + 1))
uncompiled = torch.compiler.disable(lambda x: inner(x))
torch.compile(lambda x: uncompiled(x + 1), backend="eager")(torch.ones(2))
