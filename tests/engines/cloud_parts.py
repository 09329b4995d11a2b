"""Helpers shared by the etcd and Kubernetes tests."""

import contextlib
import http.client
import http.server
import itertools
import json
import os
import select
import signal
import subprocess
import threading

from harness import BIN_DIR, PATIENCE, EngineTest, until
from harness.basics import lacking


def host_names(run):
    """The host names that a run of `gangway hosts --json` prints."""
    return [host["name"] for host in json.loads(run.finish())["hosts"]]


def sizes_in_turn(run):
    """The sizes of a run's groups. A long outage of the arbiter forms one again at the same size, which is left out."""
    return [size for size, _ in itertools.groupby(each["size"] for each in run.events("generation_ready"))]


class Subject:
    """A process of tests/cloud/subject.cpp, which turns commands into library calls."""

    def __init__(self, settings, on, env):
        command = [*(on.prefix if on else ()), BIN_DIR / "cloud_subject", *(f"{k}={v}" for k, v in settings.items())]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self.process = subprocess.Popen(command, env={**os.environ, **env}, **pipes)

    def tell(self, verb, *rest, seconds=PATIENCE):
        self.process.stdin.write(" ".join(map(str, [verb, int(seconds * 1000), *rest, "\n"])).encode())

    def has_answer(self, seconds):
        return bool(select.select([self.process.stdout], [], [], seconds)[0])

    def answer(self):
        if not self.has_answer(2 * PATIENCE):
            raise AssertionError("the subject hangs")
        return self.process.stdout.readline().decode().strip()

    def ask(self, verb, *rest, **options):
        self.tell(verb, *rest, **options)
        return self.answer()

    def wait_for_hosts(self, hosts):
        until(lambda: self.ask("discover") == f"ok {hosts}".strip(), f"the hosts {hosts}")

    def check_discovery(self, set_hosts, break_source, stall_source):
        """Runs the conformance suite, with these functions as its controls, and returns its result."""
        set_hosts({"a": "1", "b": "2"})
        self.tell("check-discovery", "a:1,b:2", "stall" if stall_source else "no-stall")
        while (words := self.answer().split())[0] == "please":
            if words[1] == "set":
                set_hosts(dict(item.split(":") for item in "".join(words[2:]).split(",") if item))
            else:
                {"break": break_source, "stall": stall_source}[words[1]]()
            self.process.stdin.write(b"\n")
        return " ".join(words)

    def leave(self):
        self.process.communicate(timeout=PATIENCE)
        if self.process.returncode not in (0, -signal.SIGKILL):
            raise AssertionError(f"the subject ended with status {self.process.returncode}")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        if self.process.stdin.closed:
            return
        try:
            self.leave()
        finally:
            self.kill()


class CloudTest(EngineTest):
    @classmethod
    def setUpClass(cls):
        if not (BIN_DIR / "cloud_subject").exists():
            lacking("a build with libcurl")

    def subject(self, on=None, env=None, **settings):
        made = Subject(settings, on, env or {})
        self.addCleanup(made.close)
        return made

    def freeze(self, pid_file):
        """Sends SIGSTOP to one of the test's servers, and returns a function that resumes it."""
        pid = int(pid_file.read_text())

        def thaw():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)

        self.addCleanup(thaw)
        os.kill(pid, signal.SIGSTOP)
        return thaw

    def assert_all_succeed(self, driver, others):
        """The driver prints the answer, and nobody else prints."""
        self.assert_right_cut(driver)
        self.assertEqual([run.finish() for run in others], [""] * len(others))


class Proxy(http.server.ThreadingHTTPServer):
    """A proxy for a real server, with which a test can see each request, act just before it, or drop the reply."""

    def __init__(self, connect, tls=None):
        super().__init__(("127.0.0.1", 0), Forwarding)
        self.connect = connect
        self.before = lambda path: None
        self.drops_reply = lambda path: False
        self.refusal = lambda path: None  # A status and a Retry-After, to answer in place of the server.
        self.seen = []  # The path and the status of each request.
        self.streamed = b""
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Forwarding(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def forward(self):
        self.close_connection = True
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.before(self.path)
        if refusal := self.server.refusal(self.path):
            self.server.seen.append((self.path, refusal[0]))
            self.send_response_only(refusal[0])
            self.send_header("Retry-After", refusal[1])
            self.send_header("Content-Length", 0)
            self.send_header("Connection", "close")
            return self.end_headers()
        with contextlib.closing(self.server.connect()) as real, contextlib.suppress(OSError, http.client.HTTPException):
            real.request(self.command, self.path, body or None, dict(self.headers))
            reply = real.getresponse()
            self.server.seen.append((self.path, reply.status))
            if self.server.drops_reply(self.path):
                return
            self.send_response_only(reply.status)
            self.send_header("Transfer-Encoding", "chunked")
            self.send_header("Connection", "close")
            self.end_headers()
            while block := reply.read1():
                self.server.streamed += block
                self.wfile.write(b"%x\r\n%s\r\n" % (len(block), block))
            self.wfile.write(b"0\r\n\r\n")

    do_GET = do_POST = forward
