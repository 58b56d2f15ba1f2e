"""A stand-in for the model that plays a script, one entry per turn.

    {"tool": "Bash", "input": {"command": "echo hi"}}    one tool call
    [{"tool": ...}, {"tool": ...}]                       several calls in one turn
    {"text": "done"}                                     the end of the turn, which fires Stop

Once the script is used up it answers "done". Compaction and side requests use no entry.
An entry with "input_tokens": N reports a full context, which provokes auto-compaction.
"""

import json
import threading
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = Any

COMPACT_MARKER = "summary of the conversation"


def blocks_of(message: Json) -> list[Json]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def new_content(messages: list[Json]) -> list[Json]:
    """Flatten everything after the last assistant message."""
    last = max((i for i, m in enumerate(messages) if m["role"] == "assistant"), default=-1)
    sent = []
    for message in messages[last + 1 :]:
        for block in blocks_of(message):
            item = {"role": message["role"], "type": block["type"], "text": block.get("text", "")}
            if block["type"] == "tool_result":
                parts = blocks_of({"content": block.get("content", "")})
                item["text"] = "\n".join(p.get("text") or json.dumps(p) for p in parts)
                item["is_error"] = bool(block.get("is_error"))
            sent.append(item)
    return sent


def sse_events(step: Json, model: str) -> Iterator[Json]:
    """Yield the streaming events of one scripted model turn."""
    parts = step if isinstance(step, list) else [step]
    input_tokens = max((part.get("input_tokens", 10) for part in parts), default=10)
    yield {
        "type": "message_start",
        "message": {
            "id": f"msg_{uuid.uuid4().hex[:24]}",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [],
            "stop_reason": None,
            "usage": {"input_tokens": input_tokens, "output_tokens": 1},
        },
    }
    for index, part in enumerate(parts):
        block: Json
        if "tool" in part:
            call_id = f"toolu_{uuid.uuid4().hex[:24]}"
            block = {"type": "tool_use", "id": call_id, "name": part["tool"], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part.get("input", {}))}
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": part["text"]}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "tool_use" if any("tool" in part for part in parts) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}
    yield {"type": "message_stop"}


class MockModel(ThreadingHTTPServer):
    """A Messages API on loopback that plays a script and records what it is sent."""

    def __init__(self, script: list[Json]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.played = 0
        self.requests: list[Json] = []
        self.lock = threading.Lock()

    def next_step(self, body: Json) -> Json:
        sent = new_content(body["messages"])
        if any(i["type"] == "text" and COMPACT_MARKER in i["text"] for i in sent):
            kind = "compact"
        else:
            kind = "main" if body.get("tools") else "side"
        with self.lock:
            self.requests.append({"after_step": self.played - 1, "kind": kind, "sent": sent})
            if kind != "main":
                return {"text": "<summary>Mock summary.</summary>" if kind == "compact" else "ok"}
            if self.played == len(self.script):
                return {"text": "done"}
            self.played += 1
            return self.script[self.played - 1]


class Handler(BaseHTTPRequestHandler):
    server: MockModel

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.partition("?")[0] != "/v1/messages":
            return self.send_error(404)
        body = json.loads(raw)
        step = self.server.next_step(body)
        events = sse_events(step, body["model"])
        text = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the access log off stderr."""
