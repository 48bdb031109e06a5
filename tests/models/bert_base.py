import torch
from hub import pretrained, tokens
from transformers import BertConfig, BertModel

model = torch.compile(pretrained(BertModel, "google-bert/bert-base-uncased", BertConfig()).eval())
with torch.no_grad():
    print(model(input_ids=tokens(1, 16)).pooler_output[0, :3])
