"""`model`: a LangChain chat model that orders a part and then stops."""

from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **_):
        return self


steps = [
    {"tool": "type", "params": {"target": {"label": "Product"}, "text": "Brass hinge"}},
    {"tool": "click", "params": {"target": {"role": "button", "name": "Order"}}},
]
calls = [
    ("start_task", {"intent": "order a part", "url": "https://shop.test"}),
    ("batch", {"steps": steps}),
    ("finish_task", {"success": True}),
]
turns = [AIMessage("", tool_calls=[{"name": it, "args": args, "id": it}]) for it, args in calls]
model = Scripted(messages=iter([*turns, "Done."]))
