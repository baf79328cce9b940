"""Turns SmolLM2 and SmolLM3 safetensors into a GGUF file, with an Ollama Modelfile beside it."""

import json
from collections.abc import Iterator
from contextlib import closing
from importlib.resources import files
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy to read bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from orchestrator.models.local.library import MODEL_FILE, MODELFILE

QUANTIZATIONS = ("Q4_0", "Q8_0")

# By type and vocabulary: other models of the type "llama" need another pre-tokenizer.
_FAMILIES = {
    ("llama", 49152): (gguf.MODEL_ARCH.LLAMA, "smollm"),
    ("smollm3", 128256): (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
}
_BYTES_FOR_FOUR_BITS = 5e9


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def convertible(config: dict[str, Any]) -> bool:
    known = (config.get("model_type"), config.get("vocab_size")) in _FAMILIES
    return known and not config.get("rope_scaling")


def convert(source: Path, target: Path, quantization: str | None) -> None:
    """By default, only a model large enough to bear it is cut to four bits."""
    config = read_json(source / "config.json")
    architecture, pre_tokenizer = _FAMILIES[config["model_type"], config["vocab_size"]]
    shards = sorted(source.glob("model*.safetensors"))
    large = sum(shard.stat().st_size for shard in shards) > _BYTES_FOR_FOUR_BITS
    quantization = quantization or ("Q4_0" if large else "Q8_0")
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])

    with closing(gguf.GGUFWriter(target / MODEL_FILE, gguf.MODEL_ARCH_NAMES[architecture])) as out:
        out.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantization}"])
        _add_shape(out, config)
        _add_tokenizer(out, source, config, pre_tokenizer)
        for key, weight in _weights(shards, config):
            name = names.get_name(key, (".weight",)) or key
            if weight.ndim == 1:
                out.add_tensor(name, weight)
            else:
                # The embedding doubles as the output layer, which suffers most from four bits.
                kind = gguf.GGMLQuantizationType["Q8_0" if "embed" in key else quantization]
                out.add_tensor(name, gguf.quants.quantize(weight, kind), raw_dtype=kind)
        out.write_header_to_file()
        out.write_kv_data_to_file()
        out.write_tensors_to_file()
    # These templates leave the assistant's last turn open, so that a reply can be prefilled.
    template = files(__package__) / "templates" / f"{config['model_type']}.Modelfile"
    (target / MODELFILE).write_text(template.read_text("utf-8"), "utf-8", newline="\n")


def _add_shape(out: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(
    out: gguf.GGUFWriter, source: Path, config: dict[str, Any], pre_tokenizer: str
) -> None:
    tokenizer = read_json(source / "tokenizer.json")
    ids = dict(tokenizer["model"]["vocab"])
    types = {}
    for added in tokenizer["added_tokens"]:
        ids[added["content"]] = added["id"]
        special = added["special"]
        types[added["content"]] = gguf.TokenType.CONTROL if special else gguf.TokenType.USER_DEFINED
    tokens = sorted(ids, key=ids.__getitem__)
    merges = tokenizer["model"]["merges"]
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre(pre_tokenizer)
    out.add_token_list(tokens)
    out.add_token_types([types.get(token, gguf.TokenType.NORMAL) for token in tokens])
    out.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    template = read_json(source / "tokenizer_config.json").get("chat_template")
    out.add_chat_template(template or (source / "chat_template.jinja").read_text("utf-8"))


def _weights(
    shards: list[Path], config: dict[str, Any]
) -> Iterator[tuple[str, NDArray[np.float32]]]:
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for shard in shards:
        with safe_open(shard, "numpy") as tensors:
            for key in tensors.keys():  # noqa: SIM118  (not a mapping)
                weight = tensors.get_tensor(key).astype(np.float32)
                if heads := rotated.get(key.split(".")[-2]):
                    # From each head's two halves to the adjacent pairs that llama.cpp rotates.
                    halves = weight.reshape(heads, 2, -1, weight.shape[1])
                    weight = halves.swapaxes(1, 2).reshape(weight.shape)
                yield key, weight
