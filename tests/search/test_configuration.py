"""A model is run as its own files say, or refused."""

import pytest

from tests.models import MEAN, write_model
from tests.support import run_python
from whoosh_htmlstrip import ModelProblem
from whoosh_htmlstrip.page_index.search.choosing import ModelChooser

POOLING, USAGE = "1_Pooling/config.json", "config_sentence_transformers.json"


def modules(*kinds):
    listed = [{"path": f"{n}_{kind}", "type": f"st.{kind}"} for n, kind in enumerate(kinds)]
    return {"modules.json": listed}


@pytest.fixture
def load(tmp_path):
    def load(*arguments, **keywords):
        folder = write_model(tmp_path / "model", *arguments, **keywords)
        return ModelChooser(tmp_path).choose(folder, None)

    return load


def along(*numbers):
    length = sum(number**2 for number in numbers) ** 0.5
    return pytest.approx([number / length for number in numbers], abs=1e-5)


@pytest.mark.parametrize(
    ("mode", "flag", "vector"),
    [
        ("cls", "cls_token", [1, 0, 0, 0]),
        ("lasttoken", "lasttoken", [0, 1, 0, 0]),
        ("max", "max_tokens", [1, 1, 0, 0]),
        ("mean", "mean_tokens", [1, 2, 0, 0]),
        ("mean_sqrt_len_tokens", "mean_sqrt_len_tokens", [1, 2, 0, 0]),
        ("weightedmean", "weightedmean_tokens", [1, 5, 0, 0]),
    ],
)
@pytest.mark.parametrize("spelling", ["old", "new"])
def test_each_pooling_in_each_spelling(load, mode, flag, vector, spelling):
    pooling = {"pooling_mode": mode} if spelling == "new" else {f"pooling_mode_{flag}": True}
    assert load({POOLING: pooling}).passage_vectors(["car heron heron"])[0] == along(*vector)


@pytest.mark.parametrize(
    ("files", "vector"),
    [
        ({POOLING: {"pooling_mode": ["lasttoken", "cls"]}}, [0, 1, 0, 0, 1, 0, 0, 0]),
        (
            modules("Transformer", "Normalize", "Pooling")
            | {"2_Pooling/config.json": {"pooling_mode": "cls"}},
            [1, 0, 0, 0],
        ),
        ({"sentence_bert_config.json": {"max_seq_length": 1}}, [1, 0, 0, 0]),
        ({"sentence_bert_config.json": {"do_lower_case": True}}, [1, 2, 0, 0]),
        ({"tokenizer_config.json": {"model_max_length": 1}}, [1, 0, 0, 0]),
        (
            {"tokenizer_config.json": {"model_max_length": 1, "truncation_side": "left"}},
            [0, 1, 0, 0],
        ),
        ({"tokenizer_config.json": {"model_max_length": 1e30}}, [1, 1, 0, 0.1]),
        ({"config.json": {"max_position_embeddings": 1}}, [1, 0, 0, 0]),
        ({USAGE: {"truncate_dim": 2}}, [1, 1]),
    ],
)
def test_its_other_settings(load, files, vector):
    assert load(MEAN | files).passage_vectors(["car Heron heron"])[0] == along(*vector)


@pytest.mark.parametrize(
    ("usage", "query", "passage"),
    [
        ({"prompts": {"query": "ask "}}, [1, 0, 1, 0], [1, 0, 0, 0]),
        ({"prompts": {"query": "ask ", "document": "fowl "}}, [1, 0, 1, 0], [1, 1, 0, 0]),
        ({"prompts": {"document": "", "passage": "fowl "}}, [1, 0, 0, 0], [1, 1, 0, 0]),
        ({"prompts": {"all": "ask "}, "default_prompt_name": "all"}, [1, 0, 1, 0], [1, 0, 1, 0]),
    ],
)
def test_prompts(load, usage, query, passage):
    model = load(MEAN | {USAGE: usage})
    assert model.query_vectors(["car"])[0] == along(*query)
    assert model.passage_vectors(["car"])[0] == along(*passage)


def test_a_graph_that_pools_for_itself_may_have_any_modules(load):
    model = load(MEAN | modules("Transformer", "Pooling", "Dense"), pooled=True)
    assert model.passage_vectors(["car heron heron"])[0] == along(1, 1, 0, 0)


def test_the_usual_inputs_are_given_and_many_texts_keep_their_order(load):
    model = load(inputs=["attention_mask", "token_type_ids", "position_ids"])
    assert model.passage_vectors(["car", "heron"] * 9).argmax(axis=1).tolist() == [0, 1] * 9


def test_the_default_model_is_known_in_a_folder_too(load):
    model = load({"config.json": {"_name_or_path": "sentence-transformers/all-MiniLM-L6-v2"}})
    assert model.passage_vectors(["car heron heron"])[0] == along(1, 2, 0, 0)


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        ({"files": {}}, "doesn't say how its tokens are pooled"),
        ({"files": {POOLING: {"pooling_mode": "median"}}}, "by 'median'"),
        ({"files": MEAN | modules("Transformer", "Pooling", "Dense")}, "a Dense module"),
        ({"files": MEAN | {USAGE: {"similarity_fn_name": "dot"}}}, "by 'dot'"),
        ({"inputs": ["task_id"]}, "the input 'task_id'"),
        (
            {"files": {POOLING: {"include_prompt": False}, USAGE: {"prompts": {"query": "ask "}}}},
            "leaves its prompts out",
        ),
    ],
)
def test_what_cannot_be_followed_is_refused_with_the_way_out(load, model, reason):
    with pytest.raises(ModelProblem, match=f"{reason}.* pass a function"):
        load(**model)


def test_no_file_is_taken_from_beyond_its_folder(load):
    with pytest.raises(ModelProblem, match="outside its folder"):
        load(external="../../secret")


@pytest.mark.parametrize("file", ["onnx/model.onnx", "tokenizer.json", POOLING])
def test_a_folder_that_is_not_whole_is_named(tmp_path, file):
    write_model(tmp_path / "model")
    with pytest.raises(ModelProblem, match="holds no model; it needs onnx/model_q"):
        ModelChooser(tmp_path).choose(tmp_path, None)
    (tmp_path / "model" / file).write_text("{")
    with pytest.raises(ModelProblem, match=r"can't load the model in .*model; get it anew"):
        ModelChooser(tmp_path).choose(tmp_path / "model", None)


def test_the_runtime_is_imported_with_its_telemetry_off(monkeypatch):
    pytest.importorskip("whoosh_htmlstrip.page_index.meaning.encoder")
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    program = """import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.addaudithook(watch)
import whoosh_htmlstrip.page_index.meaning.loading"""
    assert run_python("-c", program) == "1\n"
