"""A web service that routes tickets and learns from corrections. All its threads share one Index.

python examples/route_tickets.py tickets.db 8000

POST /route    {"text": "..."}                    gives the queue, or "triage" when unsure
POST /correct  {"text": "...", "queue": "..."}    counts from the next request on
"""

import json
import sys
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from textcat_index import Index, TextcatError

MIN_CONFIDENCE = 0.5
MAX_REQUEST_BYTES = 1_000_000


class Router(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, index: Index, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.index = index


class Handler(BaseHTTPRequestHandler):
    server: Router

    def do_POST(self) -> None:
        index = self.server.index
        try:
            if self.path == "/route":
                prediction = index.classify(self.ticket()["text"], min_confidence=MIN_CONFIDENCE)
                self.reply(200, queue=prediction.label or "triage", confidence=prediction.confidence)
            elif self.path == "/correct":
                ticket = self.ticket()
                self.reply(200, id=index.add(ticket["text"], ticket["queue"]))
            else:
                self.reply(404, error="Post to /route or /correct.")
        except (KeyError, TypeError):
            self.reply(400, error='Send a JSON object with "text", and for /correct also "queue".')
        except ValueError as error:  # bad JSON, or the index's InputError
            self.reply(400, error=str(error))
        except TextcatError as error:
            self.reply(503, error=str(error))

    def ticket(self) -> Any:
        size = int(self.headers.get("Content-Length", 0))
        if not 0 <= size <= MAX_REQUEST_BYTES:
            raise ValueError(f"A request may hold up to {MAX_REQUEST_BYTES:,} bytes.")
        return json.loads(self.rfile.read(size))

    def reply(self, status: int, **fields: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(fields).encode() + b"\n")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with Index(sys.argv[1], create=False) as index, Router(index, int(sys.argv[2])) as router:
        print(f"Listening on http://127.0.0.1:{router.server_port}", flush=True)
        with suppress(KeyboardInterrupt):
            router.serve_forever()
