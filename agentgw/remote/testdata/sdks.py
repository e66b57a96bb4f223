"""Drives OpenAI's and Anthropic's SDKs over every route, against the models of sdks_test.go."""

import itertools
import json
import sys
from collections.abc import Callable
from typing import Any

import anthropic
import openai
import pydantic

# Strict clients check each reply and event against the SDK's own types.
gpt = openai.OpenAI(base_url=sys.argv[1], api_key="any", max_retries=0, _strict_response_validation=True)
claude = anthropic.Anthropic(base_url=sys.argv[2], api_key="any", max_retries=0, _strict_response_validation=True)

MODELS = ["openai/m", "responses/m", "anthropic/m", "ollama/m"]
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}}
SEEN = "Seen: 1 2 1 2"


def chat(stream: bool, **request: Any) -> Any:
    if not stream:
        return gpt.chat.completions.create(**request)
    with gpt.chat.completions.stream(stream_options={"include_usage": True}, **request) as events:
        try:
            return events.get_final_completion()
        except openai.LengthFinishReasonError as cut:
            return cut.completion


def respond(stream: bool, **request: Any) -> Any:
    if not stream:
        return gpt.responses.create(**request)
    with gpt.responses.stream(**request) as events:
        seen: list[Any] = list(events)
    assert [e.sequence_number for e in seen] == list(range(len(seen)))
    response = seen[-1].response
    assert "".join(e.delta for e in seen if e.type == "response.output_text.delta") == response.output_text
    return response


def message(stream: bool, **request: Any) -> Any:
    if not stream:
        return claude.messages.create(max_tokens=5000, **request)
    with claude.messages.stream(max_tokens=5000, **request) as events:
        return events.get_final_message()


def user(text: str) -> Any:
    return {"role": "user", "content": text}


def chat_loop(model: str, stream: bool, whole: bool) -> None:
    """Unless whole, it sends back only what LangChain does."""
    messages = [{"role": "developer", "content": "Be brief."}, user("Who?")]
    tools = [{"type": "function", "function": {"name": "zebra", "parameters": SCHEMA}}]
    while True:
        reply = chat(stream, model=model, messages=messages, tools=tools, reasoning_effort="low")
        said, reason = reply.choices[0].message, reply.choices[0].finish_reason
        if reason != "tool_calls":
            break
        arguments = {c.id: json.loads(c.function.arguments) for c in said.tool_calls}
        calls = [
            {"id": id, "type": "function", "function": {"name": "zebra", "arguments": json.dumps(a)}}
            for id, a in arguments.items()
        ]
        messages.append(said if whole else {"role": "assistant", "content": said.content, "tool_calls": calls})
        messages += [{"role": "tool", "tool_call_id": id, "content": str(a["n"])} for id, a in arguments.items()]
    assert (said.content, reason, reply.usage.total_tokens) == (SEEN, "stop", 110), reply


def responses_loop(model: str, stream: bool, history: str) -> None:
    request: dict[str, Any] = {"input": [user("Who?")], "instructions": "Be brief.", "reasoning": {"effort": "low"}}
    tools = [{"type": "function", "name": "zebra", "parameters": SCHEMA, "strict": False}]
    while True:
        reply = respond(stream, model=model, tools=tools, **request)
        calls = [item for item in reply.output if item.type == "function_call"]
        if not calls:
            break
        assert [item.type for item in reply.output[:2]] == ["reasoning", "message"], reply
        if history == "previous":
            request |= {"input": [], "previous_response_id": reply.id}
        elif history == "references":
            request["input"] += [{"type": "item_reference", "id": item.id} for item in reply.output]
        else:
            request["input"] += reply.output[history == "no reasoning" :]
        request["input"] += [
            {"type": "function_call_output", "call_id": c.call_id, "output": str(json.loads(c.arguments)["n"])}
            for c in calls
        ]
    assert (reply.output_text, reply.status, reply.usage.total_tokens) == (SEEN, "completed", 110), reply


def messages_loop(model: str, stream: bool, whole: bool) -> None:
    messages = [user("Who?")]
    request = {"system": "Be brief.", "thinking": {"type": "enabled", "budget_tokens": 2000}}
    tools = [{"name": "zebra", "input_schema": SCHEMA}]
    while True:
        reply = message(stream, model=model, messages=messages, tools=tools, **request)
        if reply.stop_reason != "tool_use":
            break
        assert [block.type for block in reply.content] == ["thinking", "text", "tool_use", "tool_use"], reply
        results = [
            {"type": "tool_result", "tool_use_id": c.id, "content": str(c.input["n"])} for c in reply.content[2:]
        ]
        messages += [{"role": "assistant", "content": reply.content[not whole :]}, {"role": "user", "content": results}]
    usage = (reply.usage.input_tokens, reply.usage.output_tokens)
    assert (reply.content[-1].text, reply.stop_reason, usage) == (SEEN, "end_turn", (100, 10)), reply


def refused(kind: type[Exception], words: str, call: Callable[..., object], **request: Any) -> None:
    try:
        call(**request)
    except kind as error:
        assert words in str(vars(error)["body"]), error
    else:
        raise AssertionError(f"{request} was not refused")


def endings(model: str, stream: bool) -> None:
    long = [user("Ramble.")]
    assert chat(stream, model=model, messages=long, max_tokens=20).choices[0].finish_reason == "length"
    cut = respond(stream, model=model, input=long, max_output_tokens=20)
    assert (cut.status, cut.incomplete_details.reason) == ("incomplete", "max_output_tokens")
    assert message(stream, model=model, messages=long).stop_reason == "max_tokens"
    full, code = [user("Overflow.")], "context_length_exceeded"
    refused(openai.BadRequestError, code, chat, stream=stream, model=model, messages=full)
    refused(openai.BadRequestError, code, respond, stream=stream, model=model, input=full)
    refused(anthropic.BadRequestError, "prompt is too long", message, stream=stream, model=model, messages=full)


class Person(pydantic.BaseModel):
    name: str


def structured(model: str) -> None:
    ask, ada = [user("As JSON.")], Person(name="Ada")
    assert (
        gpt.chat.completions.parse(model=model, messages=ask, response_format=Person).choices[0].message.parsed == ada
    )
    assert gpt.responses.parse(model=model, input=ask, text_format=Person).output_parsed == ada
    assert claude.messages.parse(model=model, messages=ask, output_format=Person, max_tokens=99).parsed_output == ada


def the_rest() -> None:
    assert [m.id for m in gpt.models.list()] == [m.id for m in claude.models.list()] == ["openai/large", "openai/small"]
    assert (gpt.models.retrieve("a/b").id, claude.models.retrieve("c").id) == ("openai/a/b", "anthropic/c")
    assert claude.messages.count_tokens(model="c", messages=[user("word" * 50)]).input_tokens == 50
    assert gpt.responses.input_tokens.count(model="c", input="word" * 50).input_tokens == 50
    lenient = openai.OpenAI(
        base_url=sys.argv[1], api_key="any"
    )  # whose types have no place for the base64 that it asks for
    assert [e.embedding for e in lenient.embeddings.create(model="small", input=["a", "bc"]).data] == [
        [3, 4, 1],
        [3, 4, 2],
    ]
    short = gpt.embeddings.create(model="small", input="a", dimensions=2, encoding_format="float")
    assert short.data[0].embedding == [0.6, 0.8]
    refused(openai.NotFoundError, "model_not_found", gpt.embeddings.create, model="none", input="a")
    refused(openai.BadRequestError, "not tokens", gpt.embeddings.create, model="small", input=[[1, 2]])


the_rest()
for name, streams in itertools.product(MODELS, [False, True]):
    print(name, "streamed" if streams else "whole", flush=True)
    structured(name)
    endings(name, streams)
    for kept in ["whole", "no reasoning", "previous", "references"]:
        responses_loop(name, streams, kept)
    for keeps_all in [True, False]:
        chat_loop(name, streams, keeps_all)
        messages_loop(name, streams, keeps_all)
