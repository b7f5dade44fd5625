import torch
import transformers
from ivekit.core.models.weights.attention import attend_by_heads
from ivekit.core.models.weights.packing import pack_chat_model, pack_linear_layers
from support.standins import tiny_models


def test_packed_layers_give_the_plain_ones_results():
    torch.manual_seed(0)
    inner = torch.nn.Sequential(torch.nn.Linear(24, 5, bias=False))
    model = torch.nn.Sequential(torch.nn.Linear(16, 24), torch.nn.GELU(), inner)
    values = torch.randn(7, 3, 16).transpose(0, 1)
    with torch.inference_mode():
        plain = model(values)
        pack_linear_layers(model)
        torch.testing.assert_close(model(values), plain)
    is_packed = not any(isinstance(module, torch.nn.Linear) for module in model.modules())
    assert is_packed == torch.backends.mkldnn.is_available()


def test_attending_by_heads_gives_the_fused_kernels_results():
    torch.manual_seed(0)
    config = transformers.SiglipVisionConfig(
        hidden_size=24, intermediate_size=32, num_hidden_layers=2, num_attention_heads=3, image_size=64
    )
    encoder = transformers.SiglipVisionModel(config).bfloat16().eval()
    pixels = torch.randn(2, 3, 64, 64).bfloat16()
    with torch.inference_mode():
        fused = encoder(pixels).last_hidden_state
        attend_by_heads(encoder)
        by_heads = encoder(pixels).last_hidden_state
    assert not torch.equal(by_heads, fused)
    torch.testing.assert_close(by_heads, fused, atol=0.06, rtol=0.02)


def test_wide_logits_leave_shared_embeddings_as_they_are(tmp_path):
    folder = tiny_models.qwen_text(tmp_path)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype="bfloat16")
    model.lm_head.weight = model.get_input_embeddings().weight
    tokens = torch.tensor([[1, 2, 3]])
    with torch.inference_mode():
        narrow = model(tokens).logits
        pack_chat_model(model)
        wide = model(tokens).logits
    assert (wide.dtype, model.get_input_embeddings().weight.dtype) == (torch.float32, torch.bfloat16)
    torch.testing.assert_close(wide.bfloat16(), narrow)
