"""inconclusive: the script ends with os._exit"""

import os

import torch

torch.compile(torch.neg, backend="eager")(torch.ones(2))
os._exit(0)
