"""Anthropic's SDK: python anthropic_agent.py ADDRESS NAME [--model PROVIDER/NAME]"""

import vakra
from anthropic import Anthropic, omit


def agent(episode: vakra.Episode) -> str:
    messages = episode.anthropic_messages
    with Anthropic(base_url=episode.anthropic_url, api_key=episode.api_key) as client:
        while True:
            reply = client.messages.create(
                model=episode.model,
                max_tokens=8192,
                system=episode.system or omit,
                messages=messages,
                tools=episode.anthropic_tools,
            )
            if not (uses := [b for b in reply.content if b.type == "tool_use"]):
                return "".join(b.text for b in reply.content if b.type == "text")
            results = [
                {"type": "tool_result", "tool_use_id": use.id, "content": episode.call(use.name, use.input)}
                for use in uses
            ]
            messages.append({"role": "assistant", "content": reply.content})
            messages.append({"role": "user", "content": results})


if __name__ == "__main__":
    vakra.main(agent)
