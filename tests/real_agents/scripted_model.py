"""Run a program against a scripted model on loopback: `scripted_model.py SCRIPT REQUESTS COMMAND...`.

SCRIPT is a JSON list of `[pattern of a tool's name, arguments]`. The model makes those calls in order, then says that
it is done. Each request that offers tools is appended to REQUESTS.
"""

import json
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

PORT = 18080  # in a network of our own, it is always free
URL = f"http://127.0.0.1:{PORT}"
DONE = "Done."
DEADLINE = 240


class Call(NamedTuple):
    id: str
    name: str
    namespace: str | None
    arguments: dict


def offered(tools, namespace=None):
    for tool in tools:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            yield from offered(inner, tool.get("name"))
        else:
            yield tool.get("function", tool).get("name", tool.get("type")), namespace


def messages(call):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call.id if call else 'end'}", "role": "assistant", "model": "mock", "content": []}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": DONE}
    if call:
        block = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    yield {"type": "message_start", "message": message | {"type": "message", "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def responses(call):
    item = {"type": "message", "id": "msg", "role": "assistant", "content": [{"type": "output_text", "text": DONE}]}
    if call:
        item = {"type": "function_call", "call_id": call.id, "name": call.name, "namespace": call.namespace}
        item["arguments"] = json.dumps(call.arguments)
        if call.name == "apply_patch":
            item = {"type": "custom_tool_call", "call_id": call.id, "name": call.name, **call.arguments}
        elif call.name == "tool_search":
            item = {"type": "tool_search_call", "call_id": call.id, "execution": "client", "arguments": call.arguments}
    yield {"type": "response.created", "response": {"id": "response"}}
    yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.completed", "response": {"id": "response", "usage": usage}}


def contents(call):
    part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": DONE}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


def completions(call):
    delta = {"role": "assistant", "content": DONE}
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        calls = [{"index": 0, "id": call.id, "type": "function", "function": function}]
        delta = {"role": "assistant", "tool_calls": calls}
    chunk = {"id": f"chat_{call.id if call else 'end'}", "object": "chat.completion.chunk", "model": "mock-model"}
    yield chunk | {"choices": [{"index": 0, "delta": delta}]}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}
    yield chunk | {"choices": [ending], "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}


PROTOCOLS = {"/messages": messages, "/responses": responses, "GenerateContent": contents, "/completions": completions}


def handler(script, requests):
    def next_call(request):
        found = [item for item in request.get("input", []) if isinstance(item, dict) and "tools" in item]
        if not (tools := list(offered([*request.get("tools", []), *found]))):
            return None  # a side request, for a title or a summary
        requests.write(json.dumps(request, ensure_ascii=False) + "\n")
        if not script:
            return None
        pattern, arguments = script.pop(0)
        for name, namespace in tools:
            if re.fullmatch(pattern, name):
                return Call(f"call_{len(script)}", name, namespace, arguments)
        sys.stderr.write(f"No tool matches {pattern}: {tools}\n")
        return None

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            path = self.path.partition("?")[0]
            protocol = next((each for ending, each in PROTOCOLS.items() if path.endswith(ending)), None)
            if not protocol:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in protocol(next_call(request)):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            return self.wfile.write(b"data: [DONE]\n\n" if protocol is completions else b"")

        def log_message(self, *_):
            pass

    return Handler


def main(script, requests, *command):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with (
        Path(requests).open("w") as file,
        ThreadingHTTPServer(("127.0.0.1", PORT), handler(json.loads(script), file)) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return subprocess.run(command, stdin=subprocess.DEVNULL, timeout=DEADLINE, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
