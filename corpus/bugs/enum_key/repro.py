# dict.get() with an enum member as the key keeps the first call's result
import enum

import torch


class Shade(enum.Enum):
    DARK = 1
    LIGHT = 3


def program(x, shade):
    return x * {Shade.DARK: 2}.get(shade, 0)


compiled = torch.compile(program, backend="eager")
for shade in Shade:
    torch.testing.assert_close(compiled(torch.ones(1), shade), program(torch.ones(1), shade))
