"""diverge: output[0]: eager -1.0, compiled 0.0"""

import threading

import planted
import torch

negate = torch.compile(lambda x: -x, backend=planted.always(lambda out: out + 1))
threading.Timer(0.2, negate, [torch.ones(2)]).start()
