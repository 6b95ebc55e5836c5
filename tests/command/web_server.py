"""Four web sites on loopback, for the tests of the crawler: web_server.py FOLDER

Site N serves the files of FOLDER/N, and a file named *.http is a whole response. The paths in ROUTES misbehave.
It prints the sites' addresses, logs each request to FOLDER/log, and ends when its standard input does.
"""

import contextlib
import gzip
import itertools
import json
import re
import socket
import socketserver
import struct
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

# The third is dealt to another rank than the first two, of 2 ranks and of 4.
ADDRESSES = ["127.0.0.1", "127.0.0.2", "127.0.0.5", "127.0.0.1"]
FOLDER = Path(sys.argv[1])
LOCK = threading.Lock()
VISITS: Counter[tuple[int, str]] = Counter()
ACTIVE: Counter[int] = Counter()
ORIGINS: list[str] = []


class Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(OSError):
            while head := b"".join(itertools.takewhile(bytes.strip, self.rfile)).decode():
                self.answer(head)

    def answer(self, head: str) -> None:
        self.site, self.head, self.target = self.server.number, head, head.split()[1]
        with LOCK, (FOLDER / "log").open("a") as log:
            VISITS[self.site, self.target] += 1
            self.visit = VISITS[self.site, self.target]
            entry = {"site": self.site, "target": self.target, "time": time.monotonic(), "head": head}
            print(json.dumps(entry | {"others": ACTIVE[self.site]}), file=log)
        _, route, *rest = urlsplit(self.target).path.split("/")
        if route in ROUTES:
            ROUTES[route](self, *map(int, rest))
        else:
            self.serve_file()

    def send(self, body: bytes = b"", status: int = 200, fields: str = "Content-Type: text/html") -> None:
        self.wfile.write(f"HTTP/1.1 {status} -\r\n{fields}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)

    def link_to(self, *targets: str) -> None:
        self.send("".join(f'<a href="{target}">on</a>' for target in targets).encode())

    def serve_file(self) -> None:
        name = unquote_to_bytes(urlsplit(self.target).path).decode(errors="replace")
        path = FOLDER / str(self.site) / (name.strip("/") or "index.html")
        if (response := Path(f"{path}.http")).exists():
            self.wfile.write(response.read_bytes())
            raise ConnectionAbortedError
        types = {".html": "text/html", ".xml": "application/xml"}
        if path.is_file():
            self.send(path.read_bytes(), fields=f"Content-Type: {types.get(path.suffix, 'text/plain')}")
        else:
            self.send(status=404)

    def chunked(self) -> None:
        body = gzip.compress(b'meerkat <a href="/behind-chunks">on</a>')
        chunks = b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:14], body[14:]))
        self.wfile.write(b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Type: text/html\r\n")
        self.wfile.write(b"Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks)
        self.wfile.write(b"0\r\nExpires: 0\r\n\r\n")

    def slow(self, _: int) -> None:
        """Counts as active until just before it answers, so the count is never too high."""
        with LOCK:
            ACTIVE[self.site] += 1
        time.sleep(0.03)
        with LOCK:
            ACTIVE[self.site] -= 1
        self.send()

    def hang(self) -> None:
        self.rfile.read()

    def endless(self, milliseconds: int) -> None:
        self.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<a href="/behind-endless">')
        while True:
            self.wfile.write(b"on and " * 500)
            time.sleep(milliseconds / 1000)

    def reset(self, times: int) -> None:
        if self.visit > times:
            return self.send(b"at last")
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nhalf")
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        socket.close(self.connection.detach())
        raise ConnectionAbortedError

    def busy(self, seconds: int) -> None:
        self.send(status=429, fields=f"Retry-After: {seconds}") if self.visit == 1 else self.send()

    def redirect(self, location: str) -> None:
        self.send(status=302, fields=f"Location: {location}")

    def web(self, size: int, page: int) -> None:
        """Pages over three sites, each with several ways to it. For a contact "gate-N", those from N on never come."""
        if (gate := re.search(r"gate-(\d+)", self.head)) and page >= int(gate[1]):
            (FOLDER / gate[0]).touch()
            return self.hang()
        others = (other % size for other in (2 * page + 1, 2 * page + 2, page // 3))
        self.link_to(*(f"{ORIGINS[other % 3]}/web/{size}/{other}" for other in others))


ROUTES = {
    **{name: getattr(Handler, name) for name in ("chunked", "slow", "hang", "endless", "reset", "busy", "web")},
    "loop": lambda handler, step: handler.redirect(f"/loop/{step % 3 + 1}"),
    "onward": lambda handler, step: handler.redirect(f"/onward/{step + 1}"),
    "sorted": lambda handler: handler.send() if "?a" in handler.target else handler.redirect("?a&b"),
    "tree": lambda handler, node: handler.link_to(f"/tree/{2 * node}", f"/tree/{2 * node + 1}"),
}


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64


for number, address in enumerate(ADDRESSES):
    server = Server((address, 0), Handler)
    server.number = number
    ORIGINS.append(f"http://{address}:{server.server_address[1]}")
    threading.Thread(target=server.serve_forever, daemon=True).start()
print(*ORIGINS, flush=True)
sys.stdin.read()
