"""Addresses, TLS, tokens and the relay."""

import asyncio
import json
import random
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pytest
from agents.mcp import MCPServerStreamableHttp
from conftest import Start, command, free_address

import vakra
from vakra._access import Access, find_access
from vakra._relay import rewrite


def unused(_: vakra.Episode) -> str:
    return "it was not to be played"


@pytest.mark.parametrize(
    ("address", "options", "why"),
    [
        ("7300", {}, "not HOST:PORT"),
        ("127.0.0.1:70000", {}, "not HOST:PORT"),
        ("127.0.0.1:1/KEY/more", {}, "not HOST:PORT"),
        ("127.0.0.1:1", {"token": "two\nlines"}, "not one word"),
        ("127.0.0.1:1", {"ca": "no.crt"}, "no.crt cannot be read"),
        ("127.0.0.1:1", {"ca": __file__}, "holds no certificate"),
        ("lab.invalid:1", {"token": "t"}, "token would reach lab.invalid:1 unencrypted"),
        ("lab.invalid:1/KEY", {}, "key would reach lab.invalid:1 unencrypted"),
    ],
)
def test_a_bad_address_or_credential_is_refused(address: str, options: Any, why: str) -> None:
    with pytest.raises(vakra.SetupError, match=why) as refusal:
        find_access(address, options.get("ca"), options.get("token"), insecure=False)
    assert "KEY" not in str(refusal.value).replace("HOST:PORT/KEY", "")


def test_a_key_takes_the_place_of_a_token() -> None:
    access = find_access("[::1]:7300/KEY", None, "token", insecure=False)
    assert (access.target, access.key, access.token) == ("[::1]:7300", "KEY", "")


def test_a_wrong_port_or_key_is_an_error(start: Start) -> None:
    with pytest.raises(vakra.SetupError, match="cannot connect"):
        vakra.play(unused, free_address(), "mine", patience=0)
    with pytest.raises(vakra.SetupError, match="the whole address"):
        vakra.play(unused, start().address.split("/")[0], "mine")


def post(url: str, body: object, **headers: str) -> tuple[int, Any]:
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("POST", urlsplit(url).path, json.dumps(body), headers)
    with connection.getresponse() as reply:
        return reply.status, json.load(reply)


def test_with_tls_and_a_token_a_client_needs_only_the_episodes_url(
    start: Start, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    secrets, other = tmp_path / "secrets", tmp_path / "other"
    command("credentials", "init", secrets)
    command("credentials", "init", other)
    tokens = secrets / "tokens.yaml"
    token = command("credentials", "token", tokens, "--agent", "mine", "--model", "openai/m")
    run = start(
        *("--agent-listen", free_address(), "--tokens", tokens),
        *("--agent-tls-cert", secrets / "gateway.crt", "--agent-tls-key", secrets / "gateway.key"),
        *("--top-k-tools", "3"),
        tasks=2,
    )
    monkeypatch.setenv("VAKRA_TLS_CA", str(secrets / "ca.crt"))
    monkeypatch.setenv("VAKRA_TOKEN", token)
    refusals: dict[str, Any] = {
        "needs TLS": {"ca": ""},
        "cannot trust": {"ca": other / "ca.crt"},
        "has no token": {"token": ""},
        "not known here": {"token": "vakra_unknown"},
    }
    for why, options in refusals.items():
        with pytest.raises(vakra.SetupError, match=why):
            vakra.play(unused, run.address, "mine", **options)
    with pytest.raises(vakra.SetupError, match='plays only as "mine"'):
        vakra.play(unused, run.address, "yours")

    chats = []

    async def over_mcp(episode: vakra.Episode) -> bool:
        async with MCPServerStreamableHttp({"url": episode.mcp_url}) as server:
            names = [tool.name for tool in await server.list_tools()]
            await server.call_tool("no_such_tool", {})
        return names == [tool.name for tool in episode.tools]

    def agent(episode: vakra.Episode) -> list[object]:
        chats.append(chat := f"{episode.openai_url}/chat/completions")
        question = {"model": "openai/m", "messages": episode.messages}
        _, reply = post(chat, question, Authorization="Bearer anything")
        root = episode.openai_url.split("/v1/episodes/")[0]
        return [
            reply["choices"][0]["message"]["content"],
            asyncio.run(over_mcp(episode)),
            post(chats[0], question)[0],
            post(chat, question | {"model": "openai/other"})[0],
            post(f"{root}/v1/claim", {"queue": "mine"})[0],
            post(f"{episode.mcp_url}/../../../claim", {"queue": "mine"})[0],
        ]

    vakra.play(agent, run.address, "mine", concurrency=1)
    first, second = run.episodes()
    assert json.loads(first["answer"]) == ["Ada", True, 200, 403, 410, 410]
    assert json.loads(second["answer"]) == ["Ada", True, 410, 403, 410, 410]
    assert [call["name"] for call in first["calls"]] == ["no_such_tool"]


def test_no_head_gets_the_token_for_a_path_outside_its_episode() -> None:
    access = Access("gateway", 1, key="", token="secret", ca="")
    seed = b"POST /v1/episodes/E/mcp?a=b HTTP/1.1\r\nHost: h\r\nx-api-key: k\r\nA: b\r\n\r\n"
    pieces = [b"", b"\r", b"\n", b"\r\n", b" ", b"..", b"%2e%2E", b"/", b":", b"\xff", b"\0", b"x"]
    chance, passed = random.Random(1), 0
    for _ in range(20_000):
        head = seed
        for _ in range(chance.randrange(4)):
            at = chance.randrange(len(head))
            head = head[:at] + chance.choice(pieces) + head[at + chance.randrange(3) :]
        if not (rewritten := rewrite(head, access)):
            continue
        passed += 1
        episode, head = rewritten
        first, *headers = head.lower().removesuffix(b"\r\n\r\n").splitlines()
        assert first.split()[1].startswith(f"{episode.lower()}/".encode())
        assert b".." not in first and b"%2e%2e" not in first and all(headers)
        own = (b"host:", b"authorization:", b"connection:", b"x-api-key:")
        assert [h for h in headers if h.startswith(own)] == [
            b"host: gateway:1",
            b"connection: close",
            b"authorization: bearer secret",
        ]
    assert 5000 < passed < 15_000
