"""A LangGraph agent: python langgraph_agent.py ADDRESS NAME [--model PROVIDER/NAME]"""

import vakra
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from pydantic import SecretStr
from vakra.langchain import tools


async def agent(episode: vakra.Episode) -> str:
    model = ChatOpenAI(
        model=episode.model,
        base_url=episode.openai_url,
        api_key=SecretStr(episode.api_key),
        temperature=0,
    )
    graph = create_agent(model, tools(episode))
    state = await graph.ainvoke({"messages": episode.messages})
    return str(state["messages"][-1].text)


if __name__ == "__main__":
    vakra.main(agent)
