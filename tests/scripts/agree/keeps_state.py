"""Each call changes counters, lists, attributes and a cache, and must not see our other runs."""

import torch

calls, log = 0, []


class Cache(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.position, self.keys, self.rows = 0, None, torch.zeros(8, 2)

    def forward(self, x):
        global calls
        calls += 1
        log.append(x + calls)
        self.rows[self.position] = x
        self.position += 1
        self.keys = x if self.keys is None else torch.cat([self.keys, x])
        return self.keys * len(log) + self.rows.sum()


model = torch.compile(Cache())
for step in range(3):
    model(torch.full((2,), float(step)))
assert (calls, len(log), model.position) == (3, 3, 3)
