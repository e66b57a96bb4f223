"""Agents written for IBM/vakra's own runner: subclasses of its AgentInterface.

It needs the extra `upstream`, and nothing from a checkout.
"""

import importlib.util
import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from vakra._attempt import Agent
from vakra._episode import Episode
from vakra._errors import SetupError

__all__ = ["Message", "adapt"]


@dataclass
class Message:
    """A turn of a dialog, with the fields of upstream's."""

    role: str
    content: str


def adapt(cls: type, *, llm: Callable[[Episode], Any] | None = None, **arguments: Any) -> Agent:
    """Return an agent that makes an instance of cls for each episode, and runs it.

    The constructor gets arguments, and those of `llm`, `tools`, `top_k_tools` and
    `initial_data_handle` that it takes. llm makes an episode's chat model; by default
    that is `episode.model` through the gateway, at temperature 0.
    """
    if not callable(getattr(cls, "run", None)) or inspect.isabstract(cls):
        raise SetupError(
            f"the class {cls.__name__} implements no run(); "
            "give a subclass of AgentInterface, or a function of an episode"
        )
    offered = [name for name in ("llm", "tools", "top_k_tools") if _takes(cls, name)]
    try:
        known = ["initial_data_handle"] if _takes(cls, "initial_data_handle") else []
        inspect.signature(cls).bind(**dict.fromkeys([*offered, *known, *arguments]))
    except TypeError as error:
        raise SetupError(
            f"cannot make a {cls.__name__}: {error}; "
            f"play vakra.upstream.adapt({cls.__name__}, NAME=VALUE) in its place"
        ) from None
    # An import that failed or was slow within an episode would count against the agent.
    if "tools" in offered:
        _need("langchain_core", "vakra.langchain")
    if "llm" in offered and not llm:
        _need("langchain_openai", "langchain_openai")

    async def agent(episode: Episode) -> object:
        table = json.loads(episode.table) if episode.table else None
        given: dict[str, Any] = {}
        if "llm" in offered:
            given["llm"] = (llm or _brokered)(episode)
        if "tools" in offered:
            from vakra.langchain import tools

            given["tools"] = tools(episode, pydantic=True)
        if "top_k_tools" in offered:
            given["top_k_tools"] = 0  # the run has made the shortlist
        if known:
            given["initial_data_handle"] = table["handle"] if table else None
        instance = cls(**given | arguments)
        if table:  # upstream's runner sets these two from outside
            instance._initial_data_handle = table["handle"]
            instance._initial_data_peek = table
        policy = {}
        has_policy = episode.capability == 4 or episode.policy
        if has_policy and _takes(instance.run, "additional_instructions"):
            policy["additional_instructions"] = episode.policy
        response = instance.run(_input(episode), **policy)
        return _answer(await response if inspect.isawaitable(response) else response)

    return agent


def _takes(function: Callable[..., Any], name: str) -> bool:
    parameters = inspect.signature(function).parameters
    return name in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())


def _need(package: str, module: str) -> None:
    if not importlib.util.find_spec(package):
        raise SetupError(f"the class needs {package}; install vakra with the extra [upstream]")
    importlib.import_module(module)


def _brokered(episode: Episode) -> Any:
    from langchain_openai import ChatOpenAI
    from pydantic import SecretStr

    key = SecretStr(episode.api_key)
    return ChatOpenAI(model=episode.model, base_url=episode.openai_url, api_key=key, temperature=0)


def _input(episode: Episode) -> str | list[Message]:
    question = episode.query
    if episode.given:  # upstream's messages cannot hold a tool call
        steps = (f"{s.name}({s.arguments}) gave:\n{s.response}" for s in episode.given)
        question = "\n\n".join([question, "You have made these calls so far.", *steps])
    if not episode.history:
        return question
    dialog = []
    for turn in episode.history:
        dialog.append(Message("user", turn.query))
        if turn.answer:
            dialog.append(Message("assistant", turn.answer))
    return [*dialog, Message("user", question)]


def _answer(response: Any) -> object:
    content = getattr(response, "content", response)
    # Some of LangChain's models reply in blocks.
    if isinstance(content, list) and all(isinstance(b, dict) and "type" in b for b in content):
        return "".join(block.get("text", "") for block in content)
    return content
