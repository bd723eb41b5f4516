"""Reads tool calls from JSON, as agents and the common SDKs write them."""

import json
import math

from callbench.agents.inject.tool_calls import ToolCall

# Where OpenAI's, Anthropic's and LangChain's tool calls keep their arguments.
_ARGUMENT_KEYS = ("arguments", "input", "args")
_OTHER_KEYS = frozenset({"name", "id", "call_id", "type", "index", "status", "caller"})
_MAX_DEPTH = 50


def read_tool_calls(value: object) -> list[ToolCall]:
    """Tool calls from parsed JSON. Raises ValueError, saying what is amiss."""
    if isinstance(value, dict) and "tool_calls" in value:
        value = value["tool_calls"] or []
    if not isinstance(value, list):
        raise ValueError("it is not a list of tool calls, or [] for none")
    _check(value, 0)
    return list(map(_tool_call, value))


def _check(value: object, depth: int) -> None:
    if depth > _MAX_DEPTH:
        raise ValueError(f"it is nested over {_MAX_DEPTH} deep")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"it holds {value}, which is not a number")
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check(item, depth + 1)


def _tool_call(value: object) -> ToolCall:
    if isinstance(value, dict) and isinstance(value.get("function"), dict):
        value = value["function"]
    if not (isinstance(value, dict) and isinstance(name := value.get("name"), str) and name):
        raise ValueError('a tool call is not {"name": ..., "arguments": {...}}')
    arguments = next((value[key] for key in _ARGUMENT_KEYS if key in value), None)
    # Arguments under a key that we passed over would make every error look absorbed.
    if arguments is None and value.keys() - _OTHER_KEYS - set(_ARGUMENT_KEYS):
        raise ValueError('a tool call does not keep its arguments under "arguments"')
    if isinstance(arguments, str):
        _check(arguments := json.loads(arguments or "{}"), 0)
    if not isinstance(arguments, dict | None):
        raise ValueError("a tool call's arguments are not an object")
    return ToolCall(name, arguments or {})
