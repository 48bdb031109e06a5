"""What the scripts in this folder share. Each runs one public model as its users would."""

import os

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
IS_OFFLINE = os.environ.get("HF_HUB_OFFLINE") == "1"


def pretrained(kind, name, config, **options):
    """With HF_HUB_OFFLINE=1 it is built from the config, with random weights."""
    torch.manual_seed(0)
    model = (
        kind._from_config(config, **options)
        if IS_OFFLINE
        else kind.from_pretrained(name, **options)
    )
    return model.to(DEVICE)


def tokens(batch, length):
    return torch.randint(1000, 2000, (batch, length), device=DEVICE)


def images(batch, side):
    return torch.randn(batch, 3, side, side, device=DEVICE)
