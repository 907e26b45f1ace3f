"""Trino's documents in miniature, and a coordinator and a store that serve them."""

import json
import threading
from collections import Counter
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from lakebill.units import utc_now


def query_id(number, series="abcde"):
    return f"20261004_06000{number // 100_000}_{number % 100_000:05}_{series}"


def event(number, *, sql="SELECT 1", scanned_bytes=1000, client="dbt", at=None, tags=()):
    """A completed-query event, as the HTTP listener posts it."""
    stamp = f"{(at or utc_now()).isoformat()}Z"
    return {
        "metadata": {"queryId": query_id(number), "query": sql, "queryState": "FINISHED"},
        "statistics": {"cpuTime": 0.5, "wallTime": 1.0, "physicalInputBytes": scanned_bytes},
        "context": {"user": "ana", "source": client, "clientTags": list(tags)},
        "ioMetadata": {"inputs": []},
        "createTime": stamp,
        "endTime": stamp,
    }


class FakeServers(ThreadingHTTPServer):
    """/v1/query as a coordinator serves it, and /metrics as SeaweedFS does."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.queries = {}
        self.requests = Counter()
        self.answer = None  # a status and a body that replace every other
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def run(self, number, *, tags=(), ended=True, series="abcde", user="ana", ago_seconds=0):
        stamp = f"{(utc_now() - timedelta(seconds=ago_seconds)).isoformat()}Z"
        self.queries[query_id(number, series)] = {
            "queryId": query_id(number, series),
            "state": "FINISHED" if ended else "RUNNING",
            "query": "SELECT 1",
            "session": {"user": user, "source": "dbt", "clientTags": list(tags)},
            "queryStats": {
                "createTime": stamp,
                "endTime": stamp if ended else None,
                "elapsedTime": "1.00s",
                "totalCpuTime": "500.00ms",
                "physicalInputDataSize": "1000B",
                "physicalWrittenDataSize": "30B",
            },
            "finalQueryInfo": ended,
        }

    def forget(self, *numbers):
        for number in numbers:
            del self.queries[query_id(number)]

    def page(self, path):
        if self.answer:
            return self.answer
        if path == "/metrics":
            lines = [
                f'SeaweedFS_s3_request_total{{bucket="lake",code="200",type="{kind}"}} {count}'
                for kind, count in self.requests.items()
            ]
            sent = f"SeaweedFS_s3_bucket_traffic_sent_bytes_total {100 * self.requests['GET']}"
            return 200, "\n".join([*lines, sent, ""])
        if path.partition("?")[0] == "/v1/query":
            return 200, json.dumps(list(self.queries.values()))
        query = self.queries.get(path.removeprefix("/v1/query/"))
        return (200, json.dumps(query)) if query else (410, "")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body = self.server.page(self.path)
        self.send_response(status)
        self.send_header("Location", "/sign-in")
        self.end_headers()
        self.wfile.write(body.encode())

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def log_message(self, *_):
        pass
