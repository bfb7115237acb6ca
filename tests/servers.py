"""HTTP servers on loopback, for the tests."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(answer):
    """`answer(request)` returns a status, headers and a body."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = answer(self)
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()


def stream(*deltas, finish="stop"):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    if finish:
        chunks += [{"choices": [{"delta": {}, "finish_reason": finish}]}, {"choices": []}]
    body = ": keep-alive\n\n" + "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return 200, {"Content-Type": "text/event-stream"}, f"{body}data: [DONE]\n\n".encode()


def strictness_problem(messages):
    """Return why the strictest chat servers would refuse these messages, if they would."""
    roles = [message["role"] for message in messages]
    if roles[:2] != ["system", "user"] or roles.count("system") > 1 or roles[-1] == "assistant":
        return f"roles out of order: {roles}"
    owed = []
    for before, message in zip(roles, messages[1:], strict=False):
        if message["role"] == "tool":
            if message["tool_call_id"] not in owed or not isinstance(message["content"], str):
                return "a result that answers no call, or is not text"
            owed.remove(message["tool_call_id"])
        elif owed or before == message["role"]:
            return "a call without a result, or roles that do not alternate"
        else:
            owed = [call["id"] for call in message.get("tool_calls", ())]
            if not (owed or message["content"]):
                return "an empty message"
    return "a call without a result" if owed else None


class ChatServer:
    """Gives its answers in order, to requests that a strict server would accept."""

    def __init__(self, *answers):
        self.answers = list(answers)
        self.requests = []
        self.authorization = None

    def __call__(self, request):
        if request.path != "/v1/chat/completions":
            return 404, {}, b"no such page"
        self.requests.append(json.loads(request.body))
        self.authorization = request.headers["Authorization"]
        if problem := strictness_problem(self.requests[-1]["messages"]):
            return 400, {}, json.dumps({"error": {"message": problem}}).encode()
        return self.answers.pop(0)
