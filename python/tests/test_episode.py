"""What an agent is given, by itself and through the adapters."""

import json
from typing import Any

import pytest
from conftest import Start
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel

import vakra
from vakra import upstream
from vakra.langchain import tools


def claim_all(address: str) -> list[vakra.Episode]:
    episodes: list[vakra.Episode] = []
    vakra.play(lambda e: episodes.append(e) or "a wrong answer", address, "mine", concurrency=1)
    return episodes


@pytest.mark.parametrize("top_k", [3, 0])
def test_the_tools_are_what_the_outputs_say_was_offered(start: Start, top_k: int) -> None:
    run = start("--top-k-tools", str(top_k))
    [episode], [got] = claim_all(run.address), run.episodes()
    assert len(episode.tools) == got["tools"]["offered"] == (top_k or got["tools"]["available"])
    names = [tool["function"]["name"] for tool in episode.openai_tools]
    assert names == (got["tools"]["shortlist"] or [tool.name for tool in episode.tools])
    assert episode.messages == [{"role": "user", "content": got["query"]}]


class Recorder:
    """It has the shape of a subclass of AgentInterface."""

    def __init__(self, tools: list[Any], mood: str = "calm") -> None:
        self.tools, self.mood = {tool.name: tool for tool in tools}, mood

    async def run(self, input: Any, additional_instructions: str | None = None) -> Any:
        told = input if isinstance(input, str) else [[m.role, m.content] for m in input]
        seen = {"input": told, "policy": additional_instructions, "mood": self.mood}
        if count := self.tools.get("aggregate_data"):
            assert issubclass(count.args_schema, BaseModel)
            shown = convert_to_openai_tool(count)["function"]["parameters"]
            assert "count" in shown["properties"]["aggregation_operation"]["enum"]
            assert shown["properties"]["limit"]["default"] == -1
            assert shown["required"] == ["data_label", "aggregation_operation"]
            table = vars(self)["_initial_data_peek"]
            rows = count.invoke({"data_label": table["handle"], "aggregation_operation": "count"})
            seen["counted"] = int(rows) == table["num_records"]
        return upstream.Message("assistant", json.dumps(seen))


def test_a_class_is_called_as_upstreams_runner_calls_it(start: Start) -> None:
    run = start(capability="1,4", tasks=20)
    vakra.play(upstream.adapt(Recorder, mood="keen"), run.address, "mine")
    episodes = run.episodes()
    assert any(e["history"] for e in episodes) and any(e["policy"] for e in episodes)
    for e in episodes:
        dialog = [[["user", t["query"]], ["assistant", t["answer"]]] for t in e["history"] or []]
        told = [message for turn in dialog for message in turn] + [["user", e["query"]]]
        want = {
            "input": told if dialog else e["query"],
            "policy": e["policy"] or "",
            "mood": "keen",
        }
        if e["capability"] == 1:
            want |= {"policy": None, "counted": True}
            seen = {"counted": True} | json.loads(e["answer"])  # not all have that tool
        else:
            seen = json.loads(e["answer"])
        assert seen == want
    assert any("counted" in e["answer"] for e in episodes)


def test_a_class_that_cannot_be_made_is_refused_before_any_claim() -> None:
    class Needy(Recorder):
        def __init__(self, tools: list[Any], database: str) -> None: ...

    for cls, why in {Needy: "'database'.*adapt", dict: "implements no run"}.items():
        with pytest.raises(vakra.SetupError, match=why):
            upstream.adapt(cls)


@pytest.mark.filterwarnings("ignore:Field name")
@pytest.mark.parametrize("pydantic", [False, True])
def test_langchain_passes_on_arguments_of_any_name(start: Start, pydantic: bool) -> None:
    run, names = start(), ["config", "run_manager", "schema", "from", "_id", "model_config"]

    def agent(episode: vakra.Episode) -> str:
        for name in names:
            episode.tools[0].schema = {"type": "object", "properties": {name: {"type": "string"}}}
            tools(episode, pydantic=pydantic)[0].invoke({name: "v"})
        return "done"

    vakra.play(agent, run.address, "mine")
    assert [call["arguments"] for call in run.episodes()[0]["calls"]] == [{n: "v"} for n in names]


def test_a_repairs_given_steps_end_the_opening_in_every_format(start: Start) -> None:
    failed = start(capability="1")
    claim_all(failed.address)
    failed.episodes()
    [episode] = claim_all(start("--repair", failed.out, tasks=0, out="repair").address)
    step = episode.given[-1]
    *_, call, result = episode.messages
    assert call["tool_calls"][0]["function"] == {"name": step.name, "arguments": step.arguments}
    assert result["content"] == step.response
    *_, call, result = episode.responses_input
    assert (call["type"], call["name"]) == ("function_call", step.name)
    assert (result["call_id"], result["output"]) == (call["call_id"], step.response)
    question, *_, call, result = episode.anthropic_messages
    [use], [reply] = call["content"], result["content"]
    assert question["content"] == [{"type": "text", "text": episode.query}]
    assert (use["name"], use["input"]) == (step.name, json.loads(step.arguments))
    assert (reply["tool_use_id"], reply["content"]) == (use["id"], step.response)
    assert episode.table in episode.system

    repair = start("--repair", failed.out, tasks=0, out="class")
    vakra.play(Recorder, repair.address, "mine")
    assert step.response in json.loads(repair.episodes()[0]["answer"])["input"]
