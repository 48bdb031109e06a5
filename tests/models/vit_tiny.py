import timm
import torch
from hub import DEVICE, images

torch.manual_seed(0)
model = timm.create_model("vit_tiny_patch16_224", img_size=96, depth=6).to(DEVICE).eval()
model.compile()
with torch.no_grad():
    print(model(images(2, 96)).argmax(1))
