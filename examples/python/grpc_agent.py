"""A remote agent over gRPC, with no model: python grpc_agent.py ADDRESS QUEUE
It calls the tool that shares most words with the question, and gives its reply."""

import json
import re
import sys
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import-untyped]
from access import grpc_channel

# grpcio-tools makes the stubs at run time, from the .proto files on sys.path.
sys.path.append(str(Path(__file__).resolve().parents[2] / "proto"))
pb, services = grpc.protos_and_services("vakra/v1/agent.proto")
EPISODE_OVER = (grpc.StatusCode.ABORTED, grpc.StatusCode.FAILED_PRECONDITION)


def solve(gateway: Any, episode: Any) -> str:
    words = set(re.findall(r"[a-z]{3,}", episode.query.lower()))
    tools, known = {t.name: t for t in episode.tools}, {"query": episode.query}
    if table := json.loads(episode.table or "{}"):  # capability 1: read one column
        columns = [column["name"] for column in table["key_details"]]
        known["key_name"] = max(columns, key=lambda c: sum(w in c for w in words))
        known["data_label"] = table["handle"]
        tools = {n: t for n, t in tools.items() if re.match("retrieve|get_.*s$", n)}
    tool = tools[max(tools, key=lambda name: sum(w in name for w in words))]
    values = re.findall(r"\b(?:\d+|[A-Z]\w+(?: [A-Z]\w+)*)", episode.query[1:]) or [""]
    required = json.loads(tool.input_schema).get("required", [])
    arguments = json.dumps({name: known.get(name, values[0]) for name in required})
    call = pb.CallToolRequest(token=episode.token, name=tool.name, arguments=arguments)
    return str(gateway.CallTool(call).response)


def main(address: str, queue: str) -> None:
    grpc.channel_ready_future(channel := grpc_channel(address)).result(timeout=5)
    gateway = services.AgentServiceStub(channel)
    while True:
        # The episode is ours for as long as this stream is kept.
        stream = gateway.Claim(pb.ClaimRequest(queue=queue))
        if (claim := next(stream)).finished:
            return
        try:
            answer = solve(gateway, claim.episode)
            gateway.Answer(pb.AnswerRequest(token=claim.episode.token, answer=answer))
        except grpc.RpcError as error:
            if error.code() not in EPISODE_OVER:
                raise


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except grpc.FutureTimeoutError:
        sys.exit(f"cannot connect to {sys.argv[1]}")
    except grpc.RpcError as error:
        if error.code() != grpc.StatusCode.UNAVAILABLE:
            sys.exit(error.details())
        print("the gateway is gone:", error.details(), file=sys.stderr)
