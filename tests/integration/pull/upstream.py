"""A web server on loopback that gives the replies it is told to."""

from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer


@dataclass(frozen=True)
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict[str, object] = field(default_factory=dict)
    announces_length: bool = True


class Upstream(HTTPServer):
    """The last reply is given to every further request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = []
        self.requests = 0


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        replies = self.server.replies
        reply = replies.pop(0) if replies[1:] else replies[0]
        self.server.requests += 1
        if reply is None:
            return  # Hangs up without a word.
        self.send_response(reply.status)
        length = {"Content-Length": len(reply.body)} if reply.announces_length else {}
        for name, value in (length | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body)

    def log_message(self, *arguments):
        pass
