"""Inspect AI's ReAct agent as the peer of `bench episodes`, tuned for speed.

It plays the job in $BENCH_JOB, and fails unless every sample is scored as right.
"""

import json
import os
import sys
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import anyio
from inspect_ai import Task, eval_async
from inspect_ai.agent import as_solver, react
from inspect_ai.dataset import Sample
from inspect_ai.scorer import includes
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import mcp_connection, mcp_server_stdio
from inspect_ai.util import display_type


@solver
def by_domain(agents: dict[str, Solver]) -> Solver:
    """One task has all domains, so that max_samples is the number in flight."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return await agents[state.metadata["domain"]](state, generate)

    return solve


async def play(job: dict[str, Any]) -> None:
    async with AsyncExitStack() as connections:
        agents: dict[str, Solver] = {}
        samples: list[Sample] = []
        for domain in job["domains"]:
            # Given the server itself, the agent would start it for each sample, and wrap
            # its tools at each turn. Its listed tools share this connection.
            server = mcp_server_stdio(command=domain["mcp"][0], args=domain["mcp"][1:])
            await connections.enter_async_context(mcp_connection(server))
            agent = react(prompt=None, tools=await server.tools(), submit=False)
            agents[domain["name"]] = as_solver(agent)
            samples += [
                Sample(task["question"], target=task["answer"], metadata={"domain": domain["name"]})
                for task in domain["tasks"]
            ]
        [log] = await eval_async(
            Task(dataset=samples, solver=by_domain(agents), scorer=includes()),
            # Unlike its provider for OpenAI itself, this one sticks to Chat Completions.
            model="openai-api/openai/model",
            model_args={"strict_tools": False, "stream": False},
            epochs=job["epochs"],
            max_samples=job["in_flight"],
            max_connections=job["in_flight"],
            max_tool_output=0,  # whole responses, as vakra shows them
            log_dir=job["out"],
            # As it chooses for large runs. A larger buffer takes memory, and saves no time.
            log_buffer=max(10, len(samples) * job["epochs"] // 20),
            log_realtime=False,
            log_model_api=False,
            score_display=False,
            ctl_server=False,
        )
    if log.results is None or log.results.scores[0].metrics["accuracy"].value != 1:
        sys.exit(f"not every sample is right: {log.error or log.results}")


if __name__ == "__main__":
    os.environ["INSPECT_DISPLAY"] = "none"
    display_type()  # reads that, which eval_async would not
    anyio.run(play, json.loads(Path(os.environ["BENCH_JOB"]).read_text()))
