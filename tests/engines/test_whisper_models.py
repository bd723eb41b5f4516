import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import safetensors.numpy
import tokenizers

from callbench.audio.decode import read_audio
from callbench.config.engines import WhisperEngine
from callbench.engines import whisper_conversion
from callbench.engines.whisper import Whisper
from callbench.engines.whisper_models import MODEL_FILES, find_model
from callbench.errors import InputError

CALL = Path(__file__).parents[2] / "data/audio/demo-02.flac"


@pytest.fixture(scope="module")
def original(whisper_tiny):
    return Path(
        huggingface_hub.snapshot_download(
            whisper_tiny, allow_patterns=list(MODEL_FILES), local_files_only=True
        )
    )


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty place for converted models."""
    folder = tmp_path / "cache"
    folder.mkdir()
    monkeypatch.setattr(huggingface_hub, "cached_assets_path", lambda *_: folder)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def mine(original, tmp_path, cache):
    """A user's own model folder."""
    folder = shutil.copytree(original, tmp_path / "mine")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def empty_hub(monkeypatch):
    class NotFound(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), NotFound) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", address)
        yield
        server.shutdown()


def text(model, root):
    audio = read_audio(CALL)
    whisper = Whisper(WhisperEngine(model=model, beam_size=1), root, 1)
    return whisper.recognise(audio.samples[1], audio.rate_hz)["text"]


def test_a_cached_model_needs_no_network_and_names_its_revision(original, tmp_path, empty_hub):
    for name in ("openai/whisper-tiny", "tiny"):
        assert find_model(name, tmp_path).identity == f"openai/whisper-tiny@{original.name[:12]}"


def test_a_ctranslate2_folder_is_used_as_it_is(whisper_tiny, tmp_path):
    folder = find_model(whisper_tiny, tmp_path).folder
    assert find_model(folder.name, folder.parent).folder == folder


def test_a_fine_tune_with_shards_and_a_tokenizer_in_parts_transcribes(original, mine):
    tensors = safetensors.numpy.load_file(mine / "model.safetensors")
    places = {name: f"model-0000{1 + ('decoder' in name)}-of-00002.safetensors" for name in tensors}
    for shard in set(places.values()):
        part = {name: tensors[name].astype("float16") for name in tensors if places[name] == shard}
        safetensors.numpy.save_file(part, mine / shard)
    (mine / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    for name in ("model.safetensors", "tokenizer.json", "generation_config.json"):
        (mine / name).unlink()

    assert "double room for three nights" in text("mine", mine.parent)
    rebuilt, whole = (
        tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        for folder in (find_model("mine", mine.parent).folder, original)
    )
    assert rebuilt.get_vocab() == whole.get_vocab()
    assert rebuilt.encode(" Café, $15").ids == whole.encode(" Café, $15", None, False, False).ids

    (mine / "model-00002-of-00002.safetensors").unlink()
    with pytest.raises(InputError, match="has no model-00002-of-00002"):
        find_model("mine", mine.parent)


def test_bfloat16_weights_are_read(tmp_path):
    header = json.dumps({"model.x": {"dtype": "BF16", "shape": [2], "data_offsets": [0, 4]}})
    values = np.array([0x3FC0, 0xC000], "<u2").tobytes()
    content = len(header).to_bytes(8, "little") + header.encode() + values
    (tmp_path / "model.safetensors").write_bytes(content)
    assert whisper_conversion._tensors(tmp_path)["x"].tolist() == [1.5, -2.0]


def test_runs_at_once_convert_once_and_a_changed_model_is_another(mine, cache, capsys):
    with ThreadPoolExecutor(3) as pool:
        [first] = set(pool.map(find_model, ["mine"] * 3, [mine.parent] * 3))
    assert capsys.readouterr().err.count("Converting") == 1

    with (mine / "model.safetensors").open("rb+") as weights:
        weights.seek(-4, 2)
        weights.write(np.float32(0.123).tobytes())
    second = find_model("mine", mine.parent)
    assert second.identity != first.identity
    assert second.folder != first.folder


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.safetensors", None, "has no model.bin .* or model.safetensors"),
        ("model.safetensors", b"version https://git-lfs", "damaged or cut short"),
        ("model.safetensors", safetensors.numpy.save({}), "not a whole Whisper model"),
        ("config.json", None, "has no config.json"),
        ("config.json", b"{", "config.json is damaged"),
        ("config.json", b'{"model_type": "wav2vec2"}', "of type 'wav2vec2'"),
        ("tokenizer.json", b"{", "tokenizer in .* is damaged"),
        ("model.bin", b"", "Cannot load mine"),
    ],
)
def test_a_broken_folder_names_its_fault_and_leaves_nothing(mine, cache, name, content, message):
    (mine / name).unlink(missing_ok=True)
    if content is not None:
        (mine / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        text("mine", mine.parent)
    assert not [path for path in cache.iterdir() if path.is_dir()]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("models/mine", r"no model folder .*models/mine, .* could not be downloaded.*404"),
        ("./models/deeper/mine", "is not a Hugging Face name"),
    ],
)
def test_a_wrong_name_says_where_it_was_sought(tmp_path, empty_hub, name, message):
    with pytest.raises(InputError, match=message):
        find_model(name, tmp_path)
