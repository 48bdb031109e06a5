# parameters() keeps its first result after a module's weights are tied
import torch


def penalty(net):
    return sum(p.square().sum() for p in net.parameters())


def two_layers():
    return torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Linear(2, 2))


separate, tied = two_layers(), two_layers()
tied[1].weight = tied[0].weight
compiled = torch.compile(penalty, backend="eager")
compiled(separate)
torch.testing.assert_close(compiled(tied), penalty(tied))
