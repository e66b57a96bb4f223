"""OpenAI's Agents SDK: python openai_agent.py ADDRESS NAME [--model PROVIDER/NAME]"""

import vakra
from agents import Agent, FunctionTool, ModelSettings, OpenAIResponsesModel, RunConfig, Runner, Tool
from agents.tool_context import ToolContext
from openai import AsyncOpenAI

CONFIG = RunConfig(
    model_settings=ModelSettings(temperature=0),
    tool_not_found_behavior="return_error_to_model",
    tracing_disabled=True,  # or else every task is uploaded to OpenAI
)


async def agent(episode: vakra.Episode) -> str:
    async def call(context: ToolContext, arguments: str) -> str:
        return await episode.acall(context.tool_name, arguments)

    tools: list[Tool] = [
        FunctionTool(t.name, t.description, t.schema, call, strict_json_schema=False) for t in episode.tools
    ]
    async with AsyncOpenAI(base_url=episode.openai_url, api_key=episode.api_key) as client:
        solver = Agent("solver", model=OpenAIResponsesModel(episode.model, client), tools=tools)
        result = await Runner.run(solver, episode.responses_input, max_turns=None, run_config=CONFIG)
    return str(result.final_output)


if __name__ == "__main__":
    vakra.main(agent)
