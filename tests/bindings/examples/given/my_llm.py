"""`my_llm`: a model that orders a part, and answers once the page confirms it."""

import json

steps = [
    {"tool": "type", "params": {"target": {"label": "Product"}, "text": "Brass hinge"}},
    {"tool": "click", "params": {"target": {"role": "button", "name": "Order"}}},
]


def my_llm(system, prompt):
    if "Ordered Brass hinge" in prompt:
        return json.dumps({"answer": "The hinge is ordered.", "ok": True})
    return json.dumps({"plan": ["order it"], "intent": "order a part", "steps": steps})
