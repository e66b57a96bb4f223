"""An episode's tools for LangChain and LangGraph. It needs the extra `langchain`."""

from typing import Annotated, Any

from langchain_core.tools import StructuredTool
from langchain_core.utils.json_schema import dereference_refs
from pydantic import BaseModel, Field, WithJsonSchema, create_model

from vakra._episode import Episode, Tool

__all__ = ["tools"]

_TYPES = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "array": list,
    "object": dict,
}


def tools(episode: Episode, *, pydantic: bool = False) -> list[StructuredTool]:
    """Return `episode.tools`. A tool's complaint is its output, for the model to read.

    The model sees each schema as the built-in loop shows it, and the run checks the
    arguments. With pydantic, `args_schema` is a model, as upstream's runner makes
    it, and LangChain checks them first.
    """
    return [_tool(tool, pydantic) for tool in episode.tools]


class _Tool(StructuredTool):
    # StructuredTool's own would keep arguments called config or run_manager.

    def _run(self, /, *_: Any, **arguments: Any) -> Any:
        assert self.func
        return self.func(**arguments)

    async def _arun(self, /, *_: Any, **arguments: Any) -> Any:
        assert self.coroutine
        return await self.coroutine(**arguments)


def _tool(tool: Tool, pydantic: bool) -> StructuredTool:
    model = _model(tool) if pydantic else None

    required = tool.schema.get("required") or []
    defaults = {
        name: field.default for name, field in (model.model_fields if model else {}).items()
    }

    def given(arguments: dict[str, Any]) -> dict[str, Any]:
        # LangChain fills in a model's defaults, and to a tool that is not always the same.
        return {
            name: value
            for name, value in arguments.items()
            if not model or name in required or value not in (None, defaults.get(name))
        }

    def call(**arguments: Any) -> str:
        return str(tool(**given(arguments)))

    async def acall(**arguments: Any) -> str:
        return str(await tool.acall(**given(arguments)))

    return _Tool(
        name=tool.name,
        description=tool.description,
        args_schema=model or {"properties": {}, **tool.schema},
        func=call,
        coroutine=acall,
    )


def _model(tool: Tool) -> type[BaseModel] | None:
    """Return None if an argument has a name that no field can have."""
    fields: dict[str, Any] = {}
    for name, schema in (dereference_refs(tool.schema).get("properties") or {}).items():
        if name.startswith("_") or (name.startswith("model_") and hasattr(BaseModel, name)):
            return None
        schema = schema if isinstance(schema, dict) else {}
        kind: Any = _TYPES.get(str(schema.get("type")), object)
        default: Any = ...
        if name not in (tool.schema.get("required") or []):
            kind, default = kind | None, schema.get("default")
        field = Field(default, description=schema.get("description"))
        fields[name] = (Annotated[kind, WithJsonSchema(schema)], field)
    return create_model(tool.name, **fields)
