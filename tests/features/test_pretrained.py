"""``hf:NAME``, with the real whisper-tiny and small random models of the wav2vec2 family."""

import json
import shutil
import socket
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import soundfile

from voxeval import FeatureSettings, InputError, evaluate, extract_features, runtime, stress
from voxeval.audio.gathering import Audio
from voxeval.audio.synthetic import PATTERN
from voxeval.data.feature_columns import stored_settings

pytestmark = pytest.mark.encoders
TINY, RATE = "hf:openai/whisper-tiny", 16_000
SMALL = {
    **{"hidden_size": 32, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 32},
    **{"conv_dim": [8] * 7, "num_conv_pos_embeddings": 4, "num_conv_pos_embedding_groups": 2},
}
STABLE = {"do_stable_layer_norm": True, "feat_extract_norm": "layer"}


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch", reason="needs the embeddings extra")


@pytest.fixture(scope="module", autouse=True)
def transformers(torch):
    return pytest.importorskip("transformers", reason="needs the embeddings extra")


@pytest.fixture
def saved(torch, transformers, tmp_path):
    """Save a model with a head, as training leaves it, and return its encoder."""

    def save(family="wav2vec2", seed=0, shard="1GB", **settings):
        torch.manual_seed(seed)
        config = transformers.AutoConfig.for_model(family, vocab_size=8, **SMALL, **settings)
        model = transformers.AutoModelForCTC.from_config(config).eval()
        shutil.rmtree(tmp_path / "model", ignore_errors=True)
        model.save_pretrained(tmp_path / "model", max_shard_size=shard)
        transformers.Wav2Vec2FeatureExtractor().save_pretrained(tmp_path / "model")
        return model.base_model

    return save


@pytest.fixture
def local(tmp_path):
    return f"hf:{tmp_path / 'model'}"


def noise(*seconds):
    rng = np.random.default_rng(0)
    return [rng.normal(0, rng.uniform(0.01, 0.3), round(each * RATE)).astype(np.float32) for each in seconds]


def vectors(name, clips, **settings):
    with FeatureSettings(features=name, **settings).opened() as extractor:
        return np.array(extractor.batch([Audio(RATE, 1, by_rate={RATE: clip}) for clip in clips]))


def pooled(*states):
    frames = np.concatenate([each[0].detach().numpy() for each in states]).astype(float)
    return np.concatenate([frames.mean(axis=0), frames.std(axis=0)])


def assert_close(a, b):
    np.testing.assert_allclose(a, b, atol=2e-4, rtol=1e-4)


def edit_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_whisper_gives_what_transformers_gives_for_30_seconds(torch, transformers):
    (clip,) = noise(30)
    ours = vectors(TINY, [clip])[0]
    name, offline = TINY.removeprefix("hf:"), {"local_files_only": True}
    inputs = transformers.WhisperFeatureExtractor.from_pretrained(name, **offline)(
        clip, sampling_rate=RATE, return_tensors="pt"
    )
    with torch.inference_mode():
        encoder = transformers.WhisperModel.from_pretrained(name, **offline).encoder
        assert_close(ours, pooled(encoder(**inputs, output_hidden_states=True).hidden_states[2]))


def test_a_whisper_encoder_that_was_saved_alone_gives_the_same(transformers, tmp_path, local):
    whole, name = vectors(TINY, noise(1)), TINY.removeprefix("hf:")
    encoder = transformers.WhisperModel.from_pretrained(name, local_files_only=True).encoder
    encoder.save_pretrained(tmp_path / "model")
    transformers.WhisperFeatureExtractor().save_pretrained(tmp_path / "model")
    assert_close(vectors(local, noise(1)), whole)


def test_a_whisper_vector_does_not_depend_on_its_batch():
    clips = noise(1, 1.2, 1.013, 0.3, 0.35, 0.0001, 2)
    assert_close(vectors(TINY, clips), [vectors(TINY, [clip])[0] for clip in clips])


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        *((family, {}) for family in ("wav2vec2", "hubert", "wavlm", "unispeech", "unispeech-sat")),
        *((family, {}) for family in ("data2vec-audio", "wav2vec2-conformer")),
        *((family, STABLE) for family in ("wav2vec2", "hubert", "wavlm", "unispeech", "data2vec-audio")),
        ("hubert", {"conv_pos_batch_norm": True}),
        ("wav2vec2", {"shard": "20KB"}),
    ],
)
def test_a_batch_gives_what_transformers_gives_for_each_clip(saved, local, transformers, family, settings):
    model, clips = saved(family, **settings), noise(1, 1.2, 1.1, 1, 0.3)
    prepared = transformers.Wav2Vec2FeatureExtractor()
    for clip, ours in zip(clips, vectors(local, clips), strict=True):
        inputs = prepared(clip, sampling_rate=RATE, return_tensors="pt")
        assert_close(ours, pooled(model(**inputs, output_hidden_states=True).hidden_states[2]))


def test_a_long_clip_is_cut_into_equal_windows_and_needs_no_more_memory(saved, local):
    saved()
    (window,) = noise(10)
    once, long = vectors(local, [window]), np.tile(window, 30)
    tracemalloc.start()
    whole = vectors(local, [long])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_close(whole, once)
    assert peak < long.nbytes / 4
    assert np.isfinite(vectors(local, [np.zeros(1, np.float32), *noise(10.001)])).all()


def test_trimming_leaves_silent_ends_out_of_the_pooling(saved, local):
    saved()
    clips = [np.pad(noise(1)[0], seconds * RATE) for seconds in (1, 2)]
    trimmed, whole = (
        np.linalg.norm(np.subtract(*vectors(local, clips, trim=trim))) for trim in (True, False)
    )
    assert trimmed < whole
    assert np.isfinite(vectors(local, [np.pad(noise(1)[0], (0, 40 * RATE))], trim=True)).all()


def test_a_table_has_the_revision_and_evaluates_without_torch(voices, tmp_path, cli):
    file = tmp_path / "features.parquet"
    status, *_ = cli(
        "features", voices, "--pattern", PATTERN, "--features", TINY, "--layer", 1, "--out", file
    )
    result = evaluate(file, models="svc-linear", importance=True)
    settings = stored_settings(result.features)
    assert (status, settings["layer"], len(settings["revision"])) == (0, 1, 40)
    assert set(result.importance["svc-linear"].families) == {"embedding mean", "embedding deviation"}
    assert result.best.metrics["accuracy"].value > 0.6
    code = (
        "import sys, voxeval; voxeval.evaluate(sys.argv[1], models='knn', importance=True); "
        "assert not {'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, file], check=True)


def test_a_model_that_is_here_needs_no_network(monkeypatch):
    from voxeval.features.pretrained import loading

    before, asked = vectors(TINY, noise(1)), []
    loading._loaded.cache_clear()
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: asked.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_, **__: asked.append(host))
    assert np.array_equal(vectors(TINY, noise(1)), before)
    assert asked == []


def test_a_download_has_no_telemetry_and_stops_before_the_weights_of_an_unusable_model(tmp_path, monkeypatch):
    import huggingface_hub as hub

    asked = []

    def download(name, *, allow_patterns, local_files_only, revision):
        if local_files_only or name == "team/absent":
            raise FileNotFoundError("not there")
        asked.append((hub.constants.HF_HUB_DISABLE_TELEMETRY, "model.safetensors" in allow_patterns))
        (tmp_path / "config.json").write_text('{"model_type": "bert"}')
        return tmp_path

    monkeypatch.setattr(hub, "snapshot_download", download)
    with pytest.raises(InputError, match=r"type 'bert'.*module:function"):
        vectors("hf:team/text", [])
    with pytest.raises(InputError, match=r"could not be downloaded \(not there\)"):
        vectors("hf:team/absent", [])
    assert asked == [(True, False)]


def test_the_cache_follows_the_weights_and_the_layer(saved, local, voices, monkeypatch):
    from voxeval.features.pretrained.embedding import Embedding

    def matrix(features):
        return extract_features(voices, features=features, audio_match=False).feature_matrix()

    saved()
    settings = FeatureSettings(features=local)
    first = matrix(settings)
    assert not np.allclose(first, matrix(FeatureSettings(features=local, layer=1)))
    with settings.opened() as whole, FeatureSettings(features=local, trim=True).opened() as trimmed:
        assert whole.key != trimmed.key
    saved(seed=1)
    assert not np.allclose(first, matrix(settings))
    saved()
    monkeypatch.setattr(Embedding, "_encoder", None)
    assert np.array_equal(first, matrix(settings))


def test_jobs_change_nothing_and_start_no_processes(saved, local, voices, tmp_path, monkeypatch):
    saved()
    monkeypatch.setattr(runtime, "_ITEMS_FOR_PROCESSES", 1)
    monkeypatch.setattr(runtime, "_on_processes", None)
    one, three = (
        extract_features(voices, features=local, jobs=jobs, audio_match=False, cache_dir=tmp_path / str(jobs))
        for jobs in (1, 3)
    )
    assert one.rows.equals(three.rows)


def test_stress_takes_the_encoder_of_a_table_unless_it_has_changed(saved, local, voices):
    saved()
    table = extract_features(voices, pattern=PATTERN, features=local)
    result = stress(table, "knn", conditions=["gain", "white-noise(snr=-10)"], folds=2)
    assert [each.unchanged > 0.9 for each in result.conditions.values()] == [True, False]
    saved(seed=1)
    with pytest.raises(InputError, match="has changed"):
        stress(table, "knn")


def test_groups_are_inferred_beside_embeddings(voices):
    result = evaluate(voices, pattern="{label}/*", features=TINY, models="svc-linear", shortcuts=False)
    assert "groups-inferred" in {finding.code for finding in result.findings}


def test_a_gate_finds_the_folder_beside_its_file(saved, tmp_path, voices, pytester):
    saved()
    shutil.copytree(tmp_path / "model", pytester.mkdir("team") / "encoder")
    (pytester.path / "team" / "voxeval.toml").write_text(
        f"[gates.main]\ndata = '{voices}'\npattern = '{PATTERN}'\nmodel = 'svc-linear'\n"
        "features = { features = 'hf:./encoder', layer = 1 }\noff = { better-than-null = 'random weights' }"
    )
    assert pytester.runpytest("team").ret == 0


@pytest.mark.parametrize(
    ("damage", "told"),
    [
        (lambda at: (at / "model.safetensors").rename(at / "pytorch_model.bin"), "only safetensors"),
        (lambda at: (at / "model.safetensors").write_bytes(b"cut"), "cannot be loaded"),
        (lambda at: (at / "preprocessor_config.json").unlink(), "no preprocessor_config.json"),
        (lambda at: (at / "config.json").write_text("{"), "config.json is damaged"),
        (lambda at: edit_config(at, model_type="own", auto_map={"AutoModel": "own.Own"}), "type 'own'"),
        (lambda at: edit_config(at, num_hidden_layers=12), "no weights that fit encoder.layers.4"),
        (lambda at: edit_config(at, intermediate_size=8), "no weights that fit"),
        (lambda at: edit_config(at, quantization_config={}), "quantised"),
        (shutil.rmtree, "is not a folder"),
    ],
)
def test_an_unusable_folder_is_refused(saved, local, tmp_path, damage, told):
    saved()
    damage(tmp_path / "model")
    with pytest.raises(InputError, match=told):
        vectors(local, noise(1))


def test_code_and_other_weights_that_a_folder_names_are_ignored(saved, local, tmp_path):
    saved()
    before, folder = vectors(local, noise(1)), tmp_path / "model"
    (folder / "own.py").write_text("raise SystemExit")
    edit_config(
        folder, auto_map={"AutoModel": "own.Own"}, transformers_weights="other.bin", attn_implementation="own"
    )
    assert np.array_equal(vectors(local, noise(1)), before)


@pytest.mark.parametrize(
    ("settings", "told"), [({"layer": 5}, "Use 1 to 4"), ({"sample_rate": 8000}, "trained at 16,000 Hz")]
)
def test_settings_that_do_not_fit_the_model_are_refused(settings, told):
    with pytest.raises(InputError, match=told):
        vectors(TINY, noise(1), **settings)


def test_an_unreadable_clip_leaves_its_batch_in_order(saved, local, tmp_path):
    saved()
    clips, folder = noise(*np.linspace(0.5, 0.9, 70)), tmp_path / "clips"
    folder.mkdir()
    for number, clip in enumerate(clips):
        soundfile.write(folder / f"{number:02}.wav", clip, RATE, "FLOAT")
    (folder / "01.wav").write_text("no audio")
    table = extract_features(folder, features=local, skip_unreadable=True, audio_match=False)
    assert_close(table.feature_matrix(), vectors(local, [clips[0], *clips[2:]]))
