"""agree: 4 calls"""

import torch


class Cell(torch.nn.Linear):
    state = None

    def forward(self, batch):
        x = batch["x"].relu_()
        self.state = super().forward(x if self.state is None else x * self.state).tanh()
        return self.state


first, cell = torch.nn.Linear(2, 2), Cell(2, 2)
compiled = torch.compile(cell, backend="aot_eager")
sum(compiled({"x": first(torch.ones(2))}).sum() for _ in range(4)).backward()
