"""Sends a reply's reasoning, text and calls back in the order in which they came.

The stored order is a list of the provider's reasoning items, with a slot for each piece of text
and each call. Slots hold no content: the reply's own text and calls are masked, and may later be
shortened or purged. What has no slot follows the reasoning.
"""

from dataclasses import dataclass

from docsfab.runtime.state.sessions.messages import Json, ModelReply, ToolCall


@dataclass(frozen=True)
class TextPart:
    text: str
    # OpenAI's word for whether it is a remark before a call or the final answer.
    phase: str | None = None


def text_slot(length: int = 0) -> Json:
    return {"slot": "text", "length": length}


def call_slot() -> Json:
    return {"slot": "call"}


def in_order(reply: ModelReply, order: list[Json]) -> list[Json | TextPart | ToolCall]:
    parts: list[Json | TextPart | ToolCall] = []
    text, calls, phase = reply.text, iter(reply.calls), None
    is_unchanged = sum(entry.get("length", 0) for entry in order) == len(text)
    for entry in order:
        phase = entry.get("phase", phase)
        if entry.get("slot") == "text":
            end = entry["length"] if is_unchanged else len(text)
            parts.append(TextPart(text[:end], phase))
            text = text[end:]
        elif entry.get("slot") == "call":
            parts += filter(None, [next(calls, None)])
        elif "type" in entry:
            parts.append(entry)
    parts += [TextPart(text, phase), *calls]
    parts = [part for part in parts if not isinstance(part, TextPart) or part.text.strip()]
    # Providers reject reasoning that leads to nothing, as in a reply that was cut short.
    while parts and isinstance(parts[-1], dict):
        parts.pop()
    return parts


def worth_storing(order: list[Json]) -> list[Json]:
    return order if any("type" in entry or "phase" in entry for entry in order) else []
