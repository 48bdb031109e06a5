import torch
from hub import pretrained, tokens
from transformers import GPT2Config, GPT2LMHeadModel

model = pretrained(GPT2LMHeadModel, "distilbert/distilgpt2", GPT2Config(n_layer=6)).eval()
model.forward = torch.compile(model.forward)
ids = tokens(1, 7)
print(
    model.generate(
        ids,
        attention_mask=torch.ones_like(ids),
        max_new_tokens=5,
        do_sample=False,
        pad_token_id=0,
        cache_implementation="static",
        disable_compile=True,
    )
)
