"""Ends the modes that a failed program has left on, which would spoil every later one."""

from __future__ import annotations

import torch
from torch.overrides import _get_current_function_mode_stack, _pop_mode
from torch.utils import _python_dispatch


class UsualModes:
    def __init__(self) -> None:
        self.function_modes = len(_get_current_function_mode_stack())
        self.dispatch_modes = torch._C._len_torch_dispatch_stack()
        self.dtype = torch.get_default_dtype()

    def restore(self) -> None:
        while len(_get_current_function_mode_stack()) > self.function_modes:
            _pop_mode()
        while torch._C._len_torch_dispatch_stack() > self.dispatch_modes:
            _python_dispatch._pop_mode()
        torch.set_default_dtype(self.dtype)
        torch.set_grad_enabled(True)
        if torch.is_autocast_enabled() or torch.is_autocast_cpu_enabled():
            torch.set_autocast_enabled(False)
            torch.set_autocast_cpu_enabled(False)
            torch.clear_autocast_cache()
