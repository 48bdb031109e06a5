# A NumPy scalar under inference_mode fails its own guard
import numpy as np
import torch


def f(x, scale):
    return x * scale


with torch.inference_mode():
    torch.compile(f, backend="eager")(torch.ones(2), np.float64(2))
