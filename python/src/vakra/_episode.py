"""What an agent is given."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from google.protobuf.json_format import MessageToDict

from vakra import _formats
from vakra._errors import SetupError
from vakra._hold import Hold


@dataclass(frozen=True)
class Turn:
    """An earlier question of the dialog, and its answer."""

    query: str
    answer: str


@dataclass(frozen=True)
class Step:
    """A call that a repair has made for the agent. Its arguments are a JSON object."""

    name: str
    arguments: str
    response: str
    ok: bool


class Response(str):
    """A tool's output, or its complaint if it is not `ok`."""

    ok: bool = True


class Tool:
    """One of the task's tools. Call it with keyword arguments."""

    def __init__(self, episode: "Episode", tool: Any) -> None:
        self.name: str = tool.name
        self.description: str = tool.description
        self.schema: dict[str, Any] = json.loads(tool.input_schema or '{"type": "object"}')
        """The JSON Schema of its arguments."""
        self.retriever: bool = tool.retriever
        """Whether it searches documents."""
        self.__name__, self.__doc__ = self.name, self.description
        self._episode = episode

    def __call__(self, /, **arguments: Any) -> Response:
        return self._episode.call(self.name, arguments)

    async def acall(self, /, **arguments: Any) -> Response:
        return await self._episode.acall(self.name, arguments)

    def __repr__(self) -> str:
        return f"<Tool {self.name}>"


class Episode:
    """One task, for one agent to answer. Any thread or task may use it."""

    api_key = "vakra"
    """For the SDKs, which want some key. Without it they would send your provider's."""

    def __init__(self, claimed: Any, hold: Hold, url: str, model: str) -> None:
        self.run: str = claimed.key.run
        self.agent: str = claimed.key.agent
        self.capability: int = claimed.key.capability
        self.domain: str = claimed.key.domain
        self.task: str = claimed.key.task
        self.epoch: int = claimed.key.epoch

        self.query: str = claimed.query
        self.history = [Turn(turn.query, turn.answer) for turn in claimed.history]
        self.policy: str = claimed.policy
        """Instructions on which sources may be used."""
        self.table: str = claimed.table
        """In capability 1, the handle and peek of the loaded table, as JSON."""
        self.given = [Step(s.name, s.arguments, s.response, s.ok) for s in claimed.given]
        """In a repair, calls to take as the agent's own. `messages` ends with them."""
        self.max_steps: int | None = claimed.max_steps or None
        self.timeout: float | None = claimed.timeout_seconds or None

        self.mcp_url: str = url + claimed.mcp_url.removeprefix(claimed.url)
        self.openai_url: str = url + claimed.openai_url.removeprefix(claimed.url)
        self.anthropic_url: str = url + claimed.anthropic_url.removeprefix(claimed.url)

        self._claimed, self._hold, self._model = claimed, hold, claimed.model or model

    @property
    def model(self) -> str:
        """The model that the run gives this agent, or else the one given to `play`."""
        if not self._model:
            raise SetupError(
                "the agent asks for episode.model, and has none; start it with "
                "--model PROVIDER/NAME, or the run with --agent-model"
            )
        return str(self._model)

    @cached_property
    def tools(self) -> list[Tool]:
        """The tools that the built-in loop would offer its model: the shortlist."""
        offered = set(self._claimed.shortlist)
        return [Tool(self, tool) for tool in self._claimed.tools if tool.name in offered]

    # These are lists of Any, so that they pass for each SDK's own typed dicts.

    @property
    def messages(self) -> list[Any]:
        """A new list of the built-in loop's opening, for Chat Completions."""
        return [MessageToDict(message) for message in self._claimed.messages]

    @property
    def responses_input(self) -> list[Any]:
        """`messages`, for OpenAI's Responses and its Agents SDK."""
        return _formats.responses_input(self.messages)

    @property
    def anthropic_messages(self) -> list[Any]:
        """`messages` without `system`, for Anthropic's Messages."""
        return _formats.anthropic_messages(self.messages)

    @property
    def system(self) -> str:
        """The text of the system message in `messages`, if there is one."""
        return _formats.system(self.messages)

    @property
    def openai_tools(self) -> list[Any]:
        """`tools`, described for Chat Completions."""
        described = (_described(tool, "parameters") for tool in self.tools)
        return [{"type": "function", "function": function} for function in described]

    @property
    def anthropic_tools(self) -> list[Any]:
        """`tools`, described for Anthropic's Messages."""
        return [_described(tool, "input_schema") for tool in self.tools]

    @property
    def over(self) -> bool:
        """Whether it is too late to answer. A plain agent cannot be cancelled, so it
        should look here between long pieces of work."""
        return self._hold.over.done()

    def call(self, name: str, arguments: Mapping[str, Any] | str = "{}") -> Response:
        """Run a tool. Text is sent as it is, so a model's bad JSON gets a complaint.

        Raises EpisodeOver past the last step, or if the episode is no longer ours.
        """
        return _response(self._hold.call(name, _json(arguments)).result())

    async def acall(self, name: str, arguments: Mapping[str, Any] | str = "{}") -> Response:
        """`call`, for an async agent."""
        return _response(await asyncio.wrap_future(self._hold.call(name, _json(arguments))))

    def log(self, line: object) -> None:
        """Keep a line with the episode's result, which has room for the last 8 KiB."""
        self._hold.note(f"{line}\n")

    def __repr__(self) -> str:
        return f"<Episode {self._hold.name}>"


def _described(tool: Tool, schema: str) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, schema: tool.schema}


def _json(arguments: Mapping[str, Any] | str) -> str:
    if isinstance(arguments, str):
        return arguments
    return json.dumps(dict(arguments), ensure_ascii=False)


def _response(reply: Any) -> Response:
    response = Response(reply.response)
    response.ok = reply.ok
    return response
