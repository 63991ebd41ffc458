import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus_tools.replay.turns import conversation

ASKED = {"role": "user", "content": "Weather?"}
SAID = {"role": "assistant", "content": "Rain."}
FUNCTION = {"name": "look", "arguments": '{"city": "Oslo"}'}
CITY = {"city": "Oslo"}

SHAPES = {
    "OpenAI": [
        ASKED,
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "type": "function", "function": FUNCTION}]},
        {"role": "tool", "tool_call_id": "c", "content": "wet"},
        SAID,
    ],
    "older OpenAI": [
        ASKED,
        {"role": "assistant", "content": None, "function_call": FUNCTION},
        {"role": "function", "name": "look", "content": "wet"},
        SAID,
    ],
    "Anthropic": [
        {"role": "user", "content": [{"type": "text", "text": "Weather?"}]},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "look", "input": CITY}]},
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "c", "content": [{"type": "text", "text": "wet"}]}],
        },
        SAID,
    ],
    "Responses": [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Weather?"}]},
        {"type": "function_call", "id": "fc", "call_id": "c", **FUNCTION},
        {"type": "function_call_output", "call_id": "c", "output": "wet"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Rain."}]},
    ],
    "Inspect": [
        ASKED | {"source": "input"},
        {"role": "assistant", "content": "", "tool_calls": [{"id": "c", "function": "look", "arguments": CITY}]},
        {"role": "tool", "tool_call_id": "c", "function": "look", "content": "wet", "error": None},
        SAID,
    ],
    "ShareGPT": [
        {"from": "human", "value": "Weather?"},
        {"from": "function_call", "value": json.dumps({"name": "look", "arguments": CITY})},
        {"from": "observation", "value": "wet"},
        {"from": "gpt", "value": "Rain."},
    ],
}


def read(value):
    return [(turn.role, turn.kind, turn.name, turn.text) for turn in conversation(json.dumps(value))]


@pytest.mark.parametrize("write", [json.dumps, repr, lambda messages: json.dumps({"messages": messages})])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_conversation(shape, write):
    asked, call, result, said = conversation(write(SHAPES[shape]))
    assert (asked[:3], said[:3]) == (("user", "text", "Weather?"), ("assistant", "text", "Rain."))
    assert (call.role, call.kind, call.name, json.loads(call.text)) == ("assistant", "call", "look", CITY)
    assert result[:4] == ("tool", "result", "wet", "look")


@pytest.mark.parametrize(
    "value",
    [
        [{"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm.", "signature": "x"}, "Rain."]}],
        [{"role": "assistant", "content": [{"type": "reasoning", "reasoning": "Hm."}, "Rain."]}],
        [{"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]}, SAID],
        {"choices": [{"index": 0, "message": SAID | {"reasoning_content": "Hm."}}]},
        [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Rain."}],
    ],
)
def test_reasoning_stands_apart_from_the_reply(value):
    assert read(value) == [("assistant", "reasoning", "", "Hm."), ("assistant", "text", "", "Rain.")]


def test_errors_refusals_pictures_and_unknown_parts_are_kept():
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    messages = [
        {"role": "user", "content": [picture, {"type": "novel", "n": 1}]},
        {"role": "assistant", "content": None, "refusal": "No."},
        {"role": "judge", "content": "Half \ud83d"},
        {"role": "tool", "content": "", "error": {"type": "timeout", "message": "Too slow"}},
    ]
    assert read(messages) == [
        ("user", "other", "image", ""),
        ("user", "other", "novel", '{"type": "novel", "n": 1}'),
        ("assistant", "text", "", "No."),
        ("judge", "text", "", "Half ?"),
        ("tool", "result", "", "Too slow"),
    ]
    assert conversation(json.dumps(messages))[-1].failed


@pytest.mark.parametrize(
    "text",
    [
        *("Rain.", "[1, 2]", '{"answer": 4}', '[{"role": "user", "cont', '[{"a":' * 5000),
        *('{"role": "nurse", "name": "A"}', '{"type": "text", "text": "x", "score": 3}', '{"type": "phone_call"}'),
        '{"role": "user", "name": "Ann", "age": 30}',
    ],
    ids=lambda text: text[:30],
)
def test_what_a_model_wrote_as_json_is_no_conversation(text):
    assert conversation(text) is None


KEYS = ["role", "from", "value", "content", "type", "text", "tool_calls", "function", "error", "messages", "output"]
WORDS = st.sampled_from(["user", "tool", "function_call", "text", "tool_result", "reasoning", "image", "", None, 1])
JSON = st.recursive(WORDS, lambda v: st.lists(v, max_size=3) | st.dictionaries(st.sampled_from(KEYS), v), max_leaves=20)


@given(JSON)
def test_nothing_beside_a_message_loses_it(odd):
    assert ("assistant", "text", "", "Rain.") in read([SAID, odd, {"role": "user", "content": odd}])
