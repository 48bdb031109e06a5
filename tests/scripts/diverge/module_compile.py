"""model.compile(), with the damage in a buffer, and config set at the top."""

import torch

torch._dynamo.config.capture_scalar_outputs = True


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(5, 5)
        self.register_buffer("age", torch.ones(5))

    def forward(self, batch):
        self.age.unfold(0, 2, 2).add_(1)
        return self.layer(batch["x"][0]).softmax(-1)


def main():
    model = Net()
    model.compile()
    model({"x": [torch.randn(3, 5)]}).sum().backward()


if __name__ == "__main__":
    main()
