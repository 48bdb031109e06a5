import torch
import torchvision
from hub import DEVICE, images

torch.manual_seed(0)
model = torch.compile(torchvision.models.resnet18().to(DEVICE).eval())
with torch.inference_mode():
    print(model(images(2, 96)).argmax(1))
