"""An opening in the Chat Completions format, in the formats of other APIs."""

import json
from typing import Any


def system(messages: list[Any]) -> str:
    return "\n\n".join(m["content"] for m in messages if m["role"] == "system")


def responses_input(messages: list[Any]) -> list[Any]:
    items = []
    for m in messages:
        text = m.get("content") or ""
        if m["role"] == "tool":
            items.append(
                {"type": "function_call_output", "call_id": m["tool_call_id"], "output": text}
            )
        elif text or not m.get("tool_calls"):
            items.append({"role": m["role"], "content": text})
        for call in m.get("tool_calls") or []:
            items.append({"type": "function_call", "call_id": call["id"], **call["function"]})
    return items


def anthropic_messages(messages: list[Any]) -> list[Any]:
    turns: list[Any] = []
    for m in messages:
        role, text = m["role"], m.get("content") or ""
        if role == "system":
            continue
        blocks: list[Any] = [{"type": "text", "text": text}] if text else []
        if role == "tool":
            role = "user"
            blocks = [{"type": "tool_result", "tool_use_id": m["tool_call_id"], "content": text}]
        for call in m.get("tool_calls") or []:
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            use = {"id": call["id"], "name": name, "input": json.loads(arguments or "{}")}
            blocks.append({"type": "tool_use", **use})
        # The results of one message's calls must be in one message too.
        if m["role"] == "tool" and turns and turns[-1]["role"] == "user":
            turns[-1]["content"] += blocks
        else:
            turns.append({"role": role, "content": blocks})
    return turns
