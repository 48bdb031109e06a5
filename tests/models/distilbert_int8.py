import torch
from hub import pretrained, tokens
from torchao.quantization import Int8WeightOnlyConfig, quantize_
from transformers import DistilBertConfig, DistilBertModel

model = pretrained(DistilBertModel, "distilbert/distilbert-base-uncased", DistilBertConfig()).eval()
quantize_(model, Int8WeightOnlyConfig())
model = torch.compile(model)
with torch.no_grad():
    print(model(input_ids=tokens(1, 12)).last_hidden_state[0, 0, :3])
