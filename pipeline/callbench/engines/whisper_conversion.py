"""Converting a Whisper model from Transformers format to CTranslate2's, without torch."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import safetensors
import tokenizers
from filelock import FileLock
from numpy.typing import NDArray

from callbench.console import say
from callbench.errors import InputError
from callbench.files import read_text, write_json

TRANSFORMERS_WEIGHTS = "model.safetensors"
SHARD_INDEX = "model.safetensors.index.json"

TIMESTAMP_STEP_S = 0.02  # between Whisper's timestamp tokens

Tensors = Mapping[str, NDArray[Any]]


def converted(name: str, source: Path, version: str) -> Path:
    """The folder of a cached copy, which is made the first time."""
    cache = Path(huggingface_hub.cached_assets_path("callbench", "whisper", "ctranslate2"))
    target = cache / version
    if not target.is_dir():
        with FileLock(cache / f"{version}.lock"):
            if not target.is_dir():
                say(f"Converting {name} to CTranslate2, once.")
                scratch = cache / f"{version}.part"
                scratch.mkdir(exist_ok=True)  # a killed run may have left it
                try:
                    _convert(source, scratch)
                    scratch.rename(target)
                finally:
                    shutil.rmtree(scratch, ignore_errors=True)
    return target


def shards(folder: Path) -> list[str]:
    """The names of the files that hold the weights."""
    if (folder / TRANSFORMERS_WEIGHTS).exists():
        return [TRANSFORMERS_WEIGHTS]
    return sorted(set(_read_json(folder / SHARD_INDEX).get("weight_map", {}).values()))


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Copy the model again.") from error


def _convert(source: Path, target: Path) -> None:
    config = _read_json(source / "config.json")
    if (kind := config.get("model_type")) != "whisper":
        raise InputError(f"{source} holds a model of type '{kind}'. Choose a Whisper model.")
    if (generation := source / "generation_config.json").exists():
        config |= _read_json(generation)
    tokenizer = _tokenizer(source)
    try:
        spec = _spec(config, _tensors(source))
        _describe_tokens(spec, config, tokenizer)
        spec.validate()
    except (KeyError, ValueError) as error:
        raise InputError(
            f"{source} is not a whole Whisper model ({type(error).__name__}: {error}). Save it "
            "again from WhisperForConditionalGeneration, with any adapter merged in."
        ) from error
    spec.optimize()
    spec.save(str(target))
    tokenizer.save(str(target / "tokenizer.json"))
    write_json(target / "preprocessor_config.json", {"feature_size": config["num_mel_bins"]})


def _tokenizer(source: Path) -> Any:
    try:
        if (whole := source / "tokenizer.json").exists():
            return tokenizers.Tokenizer.from_file(str(whole))
        tokenizer = tokenizers.ByteLevelBPETokenizer.from_file(
            str(source / "vocab.json"), str(source / "merges.txt")
        )
    except Exception as error:  # the library raises nothing narrower
        raise InputError(
            f"The tokenizer in {source} is damaged ({error}). Copy it again."
        ) from error
    added = _read_json(source / "added_tokens.json")
    tokenizer.add_special_tokens(sorted(added, key=added.__getitem__))
    return tokenizer


def _tensors(source: Path) -> Tensors:
    tensors = {}
    for shard in shards(source):
        try:
            stored = safetensors.deserialize((source / shard).read_bytes())  # type: ignore[no-untyped-call]
        except safetensors.SafetensorError as error:
            raise InputError(
                f"{source / shard} is damaged or cut short ({error}). Copy or download it again."
            ) from error
        for name, tensor in stored:
            if tensor["dtype"] == "BF16":  # unknown to NumPy; it is the upper half of a float32
                values = (np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4")
            else:
                values = np.frombuffer(
                    tensor["data"], {"F32": "<f4", "F16": "<f2"}[tensor["dtype"]]
                )
            tensors[name.removeprefix("model.")] = values.reshape(tensor["shape"])
    return tensors


def _spec(config: Mapping[str, Any], tensors: Tensors) -> Any:
    # Imported here, since it loads torch wherever that is installed.
    from ctranslate2.specs import WhisperSpec

    def fill(part: Any, *names: str) -> None:
        """CTranslate2 stacks projections that share an input. Whisper's keys have no bias."""
        weights = [tensors[f"{name}.weight"] for name in names]
        part.weight = np.concatenate(weights)
        part.bias = np.concatenate(
            [
                tensors.get(f"{name}.bias", np.zeros(len(weight), weight.dtype))
                for name, weight in zip(names, weights, strict=True)
            ]
        )

    def fill_norm(part: Any, name: str) -> None:
        part.gamma, part.beta = tensors[f"{name}.weight"], tensors[f"{name}.bias"]

    def fill_attention(part: Any, name: str, *stacks: list[str]) -> None:
        fill_norm(part.layer_norm, f"{name}_layer_norm")
        for linear, stack in zip(part.linear, stacks, strict=True):
            fill(linear, *(f"{name}.{projection}_proj" for projection in stack))

    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    fill(spec.encoder.conv1, "encoder.conv1")
    fill(spec.encoder.conv2, "encoder.conv2")
    embeddings = tensors["decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = embeddings
    spec.decoder.projection.weight = tensors.get("proj_out.weight", embeddings)
    for side, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = tensors[f"{side}.embed_positions.weight"]
        fill_norm(half.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(half.layer):
            name = f"{side}.layers.{index}"
            fill_attention(layer.self_attention, f"{name}.self_attn", ["q", "k", "v"], ["out"])
            if side == "decoder":
                fill_attention(layer.attention, f"{name}.encoder_attn", ["q"], ["k", "v"], ["out"])
            fill_norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            fill(layer.ffn.linear_0, f"{name}.fc1")
            fill(layer.ffn.linear_1, f"{name}.fc2")
    return spec


def _describe_tokens(spec: Any, config: Mapping[str, Any], tokenizer: Any) -> None:
    ids = tokenizer.get_vocab()
    # Only some tokenizers list the timestamps, which fill the rest of the vocabulary.
    tokens = sorted(ids, key=ids.get)[: ids["<|notimestamps|>"] + 1]
    stamps = range(spec.get_vocabulary_size() - len(tokens))
    spec.register_vocabulary(tokens + [f"<|{step * TIMESTAMP_STEP_S:.2f}|>" for step in stamps])
    spec.config.lang_ids = list(range(ids["<|startoftranscript|>"] + 1, ids["<|translate|>"]))
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    # Word times come from these heads. Whisper's own fallback is the decoder's upper half, and a
    # distilled model may still list the layers of its teacher.
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    listed = config.get("alignment_heads")
    if not listed or any(layer >= layers for layer, _ in listed):
        listed = [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)]
    spec.config.alignment_heads = listed
