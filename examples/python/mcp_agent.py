"""A remote agent over HTTP and MCP, with no model: python mcp_agent.py ADDRESS QUEUE
It calls the tool that shares most words with the question, and gives its reply."""

import asyncio
import json
import re
import sys
from typing import Any

import httpx
from access import http_client, httpx_settings
from mcp import ClientSession, McpError
from mcp.client.streamable_http import streamable_http_client as connect


async def ask(url: str, method: str, *args: object) -> Any:
    """A new connection for each call, as LangChain's adapter makes. Handles last."""
    http = httpx.AsyncClient(**httpx_settings())
    async with http, connect(url, http_client=http) as io, ClientSession(*io[:2]) as s:
        await s.initialize()
        return await getattr(s, method)(*args)


def solve(query: str, url: str, peek: str | None) -> str:
    tools = asyncio.run(ask(url, "list_tools")).tools
    words, known = re.findall(r"[a-z]{3,}", query.lower()), {"query": query}
    if table := json.loads(peek or "{}"):  # capability 1: read one column
        columns = [column["name"] for column in table["key_details"]]
        known["key_name"] = max(columns, key=lambda c: sum(w in c for w in words))
        known["data_label"] = table["handle"]
        tools = [t for t in tools if re.match("retrieve|get_.*s$", t.name)]
    tool = max(tools, key=lambda t: sum(word in t.name for word in words))
    values = re.findall(r"\b(?:\d+|[A-Z]\w+(?: [A-Z]\w+)*)", query[1:]) or [""]
    args = {n: known.get(n, values[0]) for n in tool.inputSchema.get("required", [])}
    result = asyncio.run(ask(url, "call_tool", tool.name, args))
    return "".join(c.text for c in result.content if c.type == "text")


def main(address: str, queue: str) -> None:
    http = http_client(address)
    while True:
        claim = http.post("/v1/claim", json={"queue": queue}).json()
        if "error" in claim or claim["finished"]:
            sys.exit(claim.get("error", {}).get("message"))
        if ep := claim["episode"]:
            try:
                ending = {"answer": solve(ep["query"], ep["mcp_url"], ep["table"])}
            except* McpError as errors:
                ending = {"error": repr(errors)}  # or "hole", if your provider is down
            reply = http.post(ep["url"] + "/answer", json=ending)
            if reply.status_code != httpx.codes.GONE:  # given back, and not scored
                reply.raise_for_status()


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except* httpx.TransportError:
        print("the gateway is gone", file=sys.stderr)
