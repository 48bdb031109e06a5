import torch
from hub import pretrained, tokens
from transformers import BertConfig, BertModel

config = BertConfig(hidden_size=384, num_hidden_layers=6, intermediate_size=1536)
model = pretrained(BertModel, "sentence-transformers/all-MiniLM-L6-v2", config).eval()
model = torch.compile(model)
ids = tokens(2, 13)
mask = torch.ones_like(ids)
mask[1, 9:] = 0
with torch.no_grad():
    print(model(input_ids=ids, attention_mask=mask).last_hidden_state.mean(1)[:, :3])
