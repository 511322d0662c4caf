"""A stand-in for football-data.co.uk, on loopback."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.asked.append(self.path)
        _, _, years, file = self.path.split("/")
        results = f"Div,Date,HomeTeam,AwayTeam,FTHG,FTAG\n{file[:-4]},20/09/{years[:2]},Alba,Bra,2,1\n"
        body = site.body or results.encode()
        if site.hangs == "before the answer":
            site.closing.wait()
            return
        self.send_response(site.status)
        self.send_header("Content-Length", str(len(body) + site.withheld))
        self.end_headers()
        if site.hangs == "in the body":
            self.wfile.write(body[:10])
            site.closing.wait()
            return
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def site(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    vars(server).update(asked=[], body=b"", status=200, hangs="", closing=Event(), withheld=0)
    monkeypatch.setenv("FORMLINE_FOOTBALL_SITE", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "*")
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()
