import torch
from hub import DEVICE, tokens
from transformers import LlamaConfig, LlamaForCausalLM

torch.manual_seed(0)
config = LlamaConfig(
    vocab_size=2048,
    hidden_size=256,
    intermediate_size=688,
    num_hidden_layers=4,
    num_attention_heads=8,
    num_key_value_heads=2,
)
model = torch.compile(LlamaForCausalLM(config).to(DEVICE, torch.bfloat16).eval())
with torch.no_grad():
    print(model(input_ids=tokens(2, 24), use_cache=True).logits[:, -1].argmax(-1))
