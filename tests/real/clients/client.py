"""Drives a server through the official Python SDK: one request a line in, one answer a line out."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters, types


async def main(options):
    questions = []

    def plain(model):
        return model.model_dump(mode="json", by_alias=True, exclude_none=True)

    async def answer(_context, params):
        questions.append(plain(params))
        return types.ElicitResult(**options["answer"])

    async with Client(
        StdioServerParameters(**options["server"]),
        mode="auto" if options["modern"] else "legacy",
        elicitation_callback=answer if options["answer"] else None,
        read_timeout_seconds=60,
    ) as client:
        while line := await asyncio.to_thread(sys.stdin.readline):
            call = json.loads(line)
            result = await (client.call_tool(**call) if call else client.list_tools())
            reply = {
                "result": plain(result),
                "questions": questions,
                "protocol": client.protocol_version,
            }
            print(json.dumps(reply), flush=True)


asyncio.run(main(json.loads(sys.argv[1])))
