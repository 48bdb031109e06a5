"""inconclusive: eager itself gives another result each time"""

import itertools

import torch

tickets = itertools.count()
torch.compile(lambda x: x + next(tickets), backend="eager")(torch.ones(2))
