"""Runs of one model on one task, with different settings."""

from corpus_tools.readers import inspect
from tests.logs import (
    TEXT,
    inspect_log,
    inspect_sample,
    lm_eval_results,
    lm_eval_sample,
    pick,
    promptfoo_output,
    promptfoo_result,
    write,
)


def run(name, grade, **spec):
    log = inspect_log([inspect_sample(1, match=grade)])
    log["eval"] |= {"eval_id": name} | spec
    return log


COLD = run("cold", "I", task_args={"good": 2, "same": 1}, model_generate_config={"temperature": 0.0, "seed": 1})
WARM = run("warm", "C", task_args={"good": 8, "same": 1}, model_generate_config={"temperature": 0.5, "seed": 2})
BOTH = {"1.json": COLD, "2.json": WARM}


def test_differing_settings_become_columns_with_a_warning_until_the_study_uses_one(table):
    rows, said = table("inspect", BOTH)
    assert list(rows[0]) == [*inspect.COLUMNS, "settings", "good", "temperature"]
    assert sorted(pick(rows, "settings", "good", "score")) == [
        ("good=2, temperature=0", "2", 0),
        ("good=8, temperature=0.5", "8", 1),
    ]
    assert "differ in their settings" in said
    for column in ("settings", "temperature", "run"):
        assert not table("inspect", BOTH, labels=[column])[1]


def test_a_study_that_tells_its_runs_apart_gets_no_columns_that_could_clash(table):
    apart = {"a/1.json": COLD, "b/1.json": WARM}
    rows, said = table("inspect", apart)
    assert (list(rows[0]), said) == (["arm", *inspect.COLUMNS], "")
    assert "temperature" in table("inspect", apart, labels=["temperature"])[0][0]
    assert "temperature" not in table("inspect", BOTH, uses=["run", "temperature"])[0][0]
    assert "good" in table("inspect", BOTH, uses=["run"], types={"good": "number"})[0][0]
    assert "settings" not in table("inspect", {"1.json": COLD, "2.json": run("other", "C", task="maps")})[0][0]


def test_settings_disclose_no_prompt_or_key_and_replace_no_column(table):
    odd = run("odd", "C", task_args={"prompt": TEXT, "limit": 3}, model_args={"api_key": "k"})
    rows, _ = table("inspect", {"1.json": run("plain", "C"), "2.json": odd})
    assert list(rows[0])[len(inspect.COLUMNS) :] == ["settings", "prompt", "setting_limit"]
    assert sorted(pick(rows, "setting_limit", "limit")) == [("3", None), ("unset", None)]


def test_lm_eval(table, tmp_path):
    files = {}
    for shots in (0, 5):
        time = f"2026-01-01T00-00-0{shots}"
        write(tmp_path / f"results_{time}.json", lm_eval_results({}, 1) | {"n-shot": {"my_task": shots}})
        files[f"samples_my_task_{time}.jsonl"] = [lm_eval_sample(0, acc=shots / 5)]
    assert sorted(pick(table("lm-eval", files)[0], "num_fewshot", "score")) == [("0", 0), ("5", 1)]


def test_promptfoo(table):
    files = {}
    for heat in (0, 1):
        config = {"providers": [{"id": "lab:m", "config": {"temperature": heat, "apiKey": heat}}]}
        files[f"{heat}.json"] = promptfoo_output([promptfoo_result(score=heat)]) | {"config": config}
    assert sorted(pick(table("promptfoo", files)[0], "settings", "score")) == [
        ("temperature=0", 0),
        ("temperature=1", 1),
    ]
