"""Any sentence-transformers model gives that library's own vectors."""

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from tokenizers import Tokenizer

from graphtext import GraphtextError
from graphtext.core.resources import memo
from graphtext.text.sentence_encoder import SentenceEncoder

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["A bill to lower taxes", "goal", "The patient's blood pressure fell overnight."]
CPU = torch.device("cpu")


@pytest.fixture
def stock():
    return SentenceEncoder(MINILM).load(lambda *a, **k: SentenceTransformer(*a, **k, device="cpu"))


def agree(encoder, model, texts=TEXTS, **options):
    wanted = model.encode(texts, normalize_embeddings=True, **options)
    return np.allclose(encoder.embed(texts, 8, CPU), wanted, atol=1e-5)


def test_a_short_name_is_one_of_the_librarys_own_models(stock):
    assert agree(SentenceEncoder("all-MiniLM-L6-v2"), stock)
    assert SentenceEncoder("bert-base-uncased").repository == "bert-base-uncased"


def test_a_prompt_is_the_models_default_or_the_one_given(stock, tmp_path):
    stock.prompts, stock.default_prompt_name = {"task": "classify: "}, "task"
    stock.save(str(tmp_path))
    assert agree(SentenceEncoder(str(tmp_path)), stock)
    assert agree(SentenceEncoder(str(tmp_path), "mean"), stock)
    assert agree(SentenceEncoder(str(tmp_path), prompt="query: "), stock, prompt="query: ")
    assert not agree(SentenceEncoder(str(tmp_path), prompt=""), stock)


def test_a_prompt_takes_room_in_each_chunk(stock, tmp_path):
    stock.max_seq_length = 10
    stock.save(str(tmp_path))
    prompt, chunks = "find the topic : ", ["one two three four", "cats eat small fish"]
    mean = stock.encode(chunks, prompt=prompt).mean(axis=0)
    found = SentenceEncoder(str(tmp_path), prompt=prompt).embed([" ".join(chunks)], 8, CPU)
    assert np.allclose(found[0], mean / np.linalg.norm(mean), atol=1e-5)


def test_a_dense_module_is_applied(stock, tmp_path):
    model = SentenceTransformer(modules=[stock[0], stock[1], modules.Dense(384, 16)], device="cpu")
    model.save(str(tmp_path))
    assert agree(SentenceEncoder(str(tmp_path)), model)


def test_static_embeddings_read_a_text_of_any_length(stock, tmp_path):
    tokeniser = Tokenizer.from_str(stock.tokenizer.backend_tokenizer.to_str())
    static = modules.StaticEmbedding(tokeniser, embedding_dim=8)
    model = SentenceTransformer(modules=[static], device="cpu")
    model.save(str(tmp_path))
    assert agree(SentenceEncoder(str(tmp_path)), model, [*TEXTS, "long text " * 600 + "end"])
    assert SentenceEncoder(str(tmp_path)).quickest_precision(CPU) == "float32"
    with pytest.raises(GraphtextError, match="Set precision to float32"):
        SentenceEncoder(str(tmp_path), precision="int8").embed(TEXTS, 8, CPU)


def test_int8_keeps_prompt_dense_and_chunks_and_ignores_a_texts_neighbours(stock, tmp_path):
    stock.max_seq_length = 16
    model = SentenceTransformer(modules=[stock[0], stock[1], modules.Dense(384, 64)], device="cpu")
    model.save(folder := str(tmp_path / "model"))
    texts = [*TEXTS, "", " ".join(TEXTS * 3)]
    exact, quick = (SentenceEncoder(folder, None, "query: ", each) for each in ("float32", "int8"))
    vectors = quick.embed(texts, 8, CPU)
    assert (vectors * exact.embed(texts, 8, CPU)).sum(axis=1).min() > 0.98
    with memo.using(memo.Mode.OFF):
        assert np.array_equal(vectors[[2]], quick.embed(texts[2:3], 8, CPU))
