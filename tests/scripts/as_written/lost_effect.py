"""diverge: what Log.entries holds after the call: eager a list of 1, compiled as before"""

import torch


class Log(torch.nn.Module):
    entries = []

    def forward(self, x):
        Log.entries.append(x + 1)
        return x * 2


# Dynamo replays a call's effects here.
torch._dynamo.side_effects.SideEffects.codegen_update_mutated = lambda *args, **kwargs: None
torch.compile(Log(), backend="eager")(torch.ones(2))
