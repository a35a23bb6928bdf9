"""`client` and `model`: a stand-in for Anthropic's API that orders a part and then stops."""

from types import SimpleNamespace

from anthropic.types import Message

steps = [
    {"tool": "type", "params": {"target": {"label": "Product"}, "text": "Brass hinge"}},
    {"tool": "click", "params": {"target": {"role": "button", "name": "Order"}}},
]
calls = [
    ("start_task", {"intent": "order a part", "url": "https://shop.test"}),
    ("batch", {"steps": steps}),
    ("finish_task", {"success": True}),
]


def create(*, model, max_tokens, system, tools, messages):
    content = {"type": "text", "text": "Done."}
    if calls:
        name, params = calls.pop(0)
        assert name in [tool["name"] for tool in tools]
        content = {"type": "tool_use", "id": name, "name": name, "input": params}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return Message(
        id="turn", type="message", role="assistant", model=model, content=[content], usage=usage
    )


client, model = SimpleNamespace(messages=SimpleNamespace(create=create)), "scripted"
