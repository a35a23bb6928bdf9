"""The official MCP client, driven by lines of JSON. See tests/command/mcp/client.rs."""

import json
import os
import sys

import anyio
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client

era, asks, command, *args = sys.argv[1:]
answers, questions = [], []


def plain(model):
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


async def elicit(_, params):
    questions.append(plain(params))
    return types.ElicitResult.model_validate(answers.pop(0))


async def call(client, order):
    answers[:], questions[:] = order.get("answers", []), []
    progress, result = [], {}
    with anyio.CancelScope() as scope:

        async def hear(_count, _total, message):
            if message != "still waiting":
                progress.append(message)
            if len(progress) == order.get("cancelAfter"):
                scope.cancel()

        result = plain(
            await client.call_tool(order["tool"], order["arguments"], progress_callback=hear)
        )
    return {**result, "progress": progress, "questions": questions}


def server():
    """An address stands for the command, with the token as its argument."""
    if not command.startswith("http://"):
        return StdioServerParameters(command=command, args=args, env=dict(os.environ))
    headers = {"Authorization": f"Bearer {args[0]}"}
    return streamable_http_client(command, http_client=create_mcp_http_client(headers))


async def main():
    async with Client(
        server(), mode=era, elicitation_callback=elicit if asks == "asks" else None
    ) as client:
        met = {"version": client.protocol_version, "instructions": client.instructions}
        print(json.dumps({**plain(await client.list_tools()), **met}), flush=True)
        while line := await anyio.to_thread.run_sync(sys.stdin.readline):
            print(json.dumps(await call(client, json.loads(line))), flush=True)


anyio.run(main)
