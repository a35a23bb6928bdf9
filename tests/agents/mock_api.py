"""Chat Completions, Responses and Anthropic's Messages on loopback, with a scripted model.

It prints its address, and ends when its input does. A request that the provider's own types do not
allow gets a 400.

POST /script   {"ids": a prefix, "turns": a list of [tool, arguments] pairs for each turn}
GET /seen      the last request's results and images, in order, whatever its API
"""

import base64
import json
import re
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from anthropic.types import MessageParam
from openai.types.chat import ChatCompletionMessageParam
from openai.types.responses.response_input_param import FunctionCallOutput
from pydantic import TypeAdapter

Json = dict[str, Any]
Calls = list[tuple[str, str, Json]]

CHAT: TypeAdapter[Any] = TypeAdapter(ChatCompletionMessageParam)
RESULT: TypeAdapter[Any] = TypeAdapter(FunctionCallOutput)
ANTHROPIC: TypeAdapter[Any] = TypeAdapter(MessageParam)
turns: list[Calls] = []
seen: list[tuple[str, str]] = []


def exhaust(value: object) -> None:
    """Pydantic checks an iterable only as it is read."""
    if isinstance(value, dict | list | Iterator):
        for item in value.values() if isinstance(value, dict) else value:
            exhaust(item)


def see(role: str, content: str | list[Json]) -> None:
    for part in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        match part:
            case {"type": "tool_result"}:
                see("tool", part["content"])
            case {"text": str(text)}:
                if re.search(r"[A-Za-z0-9+/]{200}", text):
                    raise ValueError(f"a {role} message has base64 as text")
                seen.append((role, text))
            case {"image_url": {"url": url}} | {"image_url": url} | {"source": {"data": url}}:
                data = base64.b64decode(url.removeprefix("data:image/png;base64,"), validate=True)
                seen.append((role, "<png>" if data.startswith(b"\x89PNG") else "<broken>"))
            case _:
                raise ValueError(f"a {role} message has a part of type {part['type']}")


def chat(request: Json, calls: Calls) -> Json:
    unanswered: set[str] = set()
    for message in request["messages"]:
        exhaust(CHAT.validate_python(message))
        if message["role"] == "tool":
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            raise ValueError(f"a {message['role']} message comes before the results {unanswered}")
        unanswered.update(call["id"] for call in message.get("tool_calls") or [])
        if message["role"] in ("tool", "user"):
            see(message["role"], message["content"])
    listed = [
        {"index": i, "id": id, "type": "function", "function": function(name, arguments)}
        for i, (id, name, arguments) in enumerate(calls)
    ]
    said = {"role": "assistant", **({"tool_calls": listed} if calls else {"content": "done"})}
    choice = {
        "index": 0,
        "delta" if request.get("stream") else "message": said,
        "finish_reason": "tool_calls" if calls else "stop",
    }
    kind = "chat.completion.chunk" if request.get("stream") else "chat.completion"
    return {"id": "chatcmpl-1", "object": kind, "created": 1, "choices": [choice]}


def function(name: str, arguments: Json) -> Json:
    return {"name": name, "arguments": json.dumps(arguments)}


def responses(request: Json, calls: Calls) -> Json:
    for item in request["input"]:
        if item.get("type") == "function_call_output":
            exhaust(RESULT.validate_python(item))
            see("tool", item["output"])
        elif item.get("role") == "user":
            see("user", item["content"])
    output: list[Json] = [
        {"type": "function_call", "id": f"fc_{id}", "call_id": id, **function(name, arguments)}
        for id, name, arguments in calls
    ]
    text = {"type": "output_text", "text": "done", "annotations": []}
    output = output or [{"type": "message", "id": "msg_1", "role": "assistant", "content": [text]}]
    done = {"status": "completed"}
    output = [{**item, **done} for item in output]
    return {"id": "resp_1", "object": "response", "created_at": 1, "output": output, **done}


def messages(request: Json, calls: Calls) -> Json:
    for message in request["messages"]:
        exhaust(ANTHROPIC.validate_python(message))
        if message["role"] == "user":
            see("user", message["content"])
    uses = [{"type": "tool_use", "id": id, "name": name, "input": it} for id, name, it in calls]
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "content": uses or [{"type": "text", "text": "done"}],
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


APIS = {"/v1/chat/completions": chat, "/v1/responses": responses, "/v1/messages": messages}


class Api(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.answer(json.dumps(seen))

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen.clear()
        if self.path == "/script":
            turns[:] = [
                [(f"{request['ids']}{i}{j}", name, it) for j, (name, it) in enumerate(turn)]
                for i, turn in enumerate(request["turns"])
            ]
            return self.answer("{}")
        try:
            reply = APIS[self.path](request, turns.pop(0) if turns else [])
        except (KeyError, ValueError) as error:
            return self.answer(json.dumps({"error": {"message": repr(error)[:2000]}}), 400)
        body = json.dumps({**reply, "model": request["model"]})
        if request.get("stream"):
            return self.answer(f"data: {body}\n\ndata: [DONE]\n\n", kind="text/event-stream")
        self.answer(body)

    def answer(self, body: str, status: int = 200, kind: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: object) -> None:
        pass


with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    sys.stdin.read()
