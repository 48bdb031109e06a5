"""Ends the modes that a failed program has left on, which would spoil every later one."""

from __future__ import annotations

import torch
from torch.overrides import _get_current_function_mode_stack, _pop_mode


class UsualModes:
    def __init__(self) -> None:
        self.function_modes = len(_get_current_function_mode_stack())
        self.dtype = torch.get_default_dtype()

    def restore(self) -> None:
        while len(_get_current_function_mode_stack()) > self.function_modes:
            _pop_mode()
        torch.set_default_dtype(self.dtype)
        torch.set_grad_enabled(True)
        for device in ("cpu", "cuda") if torch.__version__ >= "2.4" else ():
            torch.set_autocast_enabled(device, False)
