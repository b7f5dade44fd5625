import torch
import transformers
from ivekit.core.models.vision.detector import fold_batch_norms
from ivekit.core.models.weights.attention import attend_by_heads
from ivekit.core.models.weights.packing import pack_chat_model, pack_linear_layers
from ivekit.core.models.weights.runtime import from_folder, load_network
from ivekit.core.models.weights.snapshots import require_weights
from support.standins import tiny_models
from support.standins.seeded import seed_weights
from transformers.activations import GELUTanh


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


def tiny_siglip():
    torch.manual_seed(0)
    config = transformers.SiglipVisionConfig(
        hidden_size=24, intermediate_size=32, num_hidden_layers=2, num_attention_heads=3, image_size=64
    )
    return transformers.SiglipVisionModel(config).eval()


def test_an_encoder_with_its_activations_merged_gives_the_plain_ones_results():
    encoder = tiny_siglip()
    pixels = torch.randn(2, 3, 64, 64)
    with torch.inference_mode():
        plain = encoder(pixels).pooler_output
        pack_linear_layers(encoder)
        torch.testing.assert_close(encoder(pixels).pooler_output, plain)
    is_merged = not any(isinstance(module, GELUTanh) for module in encoder.modules())
    assert is_merged == torch.backends.mkldnn.is_available()


def test_a_network_that_is_loaded_on_first_use_copies_no_weights_as_it_runs(tmp_path):
    tiny_siglip().save_pretrained(tmp_path)
    with torch.inference_mode():
        network = load_network(require_weights(str(tmp_path)))
        with torch.profiler.profile(record_shapes=True) as profile:
            network(torch.randn(2, 3, 64, 64))
    shapes = [shape for event in profile.events() for shape in event.input_shapes]
    assert [48, 24] in shapes  # The pooling head's weights for keys and values.
    assert [16, 24, 48] not in shapes


def test_a_model_that_is_read_piece_by_piece_is_the_one_that_transformers_loads(tmp_path):
    folder = tiny_models.qwen_text(tmp_path)
    transformers.GenerationConfig(eos_token_id=[5, 7]).save_pretrained(folder)
    ours = from_folder(transformers.AutoModelForCausalLM, folder, "bfloat16", "cpu")
    theirs = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype="bfloat16")
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=0, rtol=0)
    assert ours.generation_config.eos_token_id == [5, 7]


def test_detr_with_its_norms_folded_gives_the_same_boxes():
    backbone = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1], out_features=["stage2"]
    )
    small = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "num_queries": 4}
    config = transformers.DetrConfig(backbone_config=backbone, **small)
    network = seed_weights(transformers.DetrForObjectDetection(config))
    for name, buffer in network.named_buffers():
        if "normalization" in name:
            buffer.uniform_(0.5, 1.5)
    pixels = torch.randn(1, 3, 64, 96)
    plain = network(pixels).pred_boxes
    fold_batch_norms(network)
    torch.testing.assert_close(network(pixels).pred_boxes, plain)
    assert not any("BatchNorm" in type(module).__name__ for module in network.modules())


def test_attending_by_heads_gives_the_fused_kernels_results():
    encoder = tiny_siglip().bfloat16()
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
