"""diverge: call 9, line 13: output[0]: eager 18.0, compiled 18.000002"""

import planted
import torch


def one_unit_up(out):
    return out.nextafter(out + 1)


double = torch.compile(lambda x: x * 2, backend=planted.spoils(lambda y: y[0] == 18, one_unit_up))
for step in range(1, 10):
    double(torch.full((4,), float(step)))
