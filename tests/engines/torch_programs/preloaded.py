"""A fork server for train.py, which saves the seconds that each import of PyTorch takes.

`preloaded.py serve` imports PyTorch once. `preloaded.py ARGUMENTS` is a client: the server forks a trainer with the
client's environment and output streams. If the client or its trainer dies, so does the other.
"""

import json
import os
import signal
import socket
import sys
import threading
import traceback

ADDRESS = "preloaded.socket"


def client():
    link = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    link.connect(ADDRESS)
    socket.send_fds(link, [json.dumps([sys.argv[1:], dict(os.environ)]).encode()], [1, 2])
    if not (status := link.recv(1)):
        os.kill(os.getpid(), signal.SIGKILL)
    sys.exit(int(status))


def work(link, train):
    request, (output, errors), *_ = socket.recv_fds(link, 1 << 17, 2)
    arguments, variables = json.loads(request)
    os.environ.update(variables)
    os.dup2(output, 1)
    os.dup2(errors, 2)
    threading.Thread(target=lambda: link.recv(1) or os._exit(1), daemon=True).start()
    try:
        train(*arguments)
        link.send(b"0")
    except RuntimeError:
        traceback.print_exc()
        link.send(b"1")


def serve():
    import torch._dynamo  # noqa: F401  DistributedDataParallel would import it in each trainer.
    from train import train

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    server.bind(ADDRESS)
    server.listen(64)
    print("ready", flush=True)
    while True:
        with server.accept()[0] as link:
            if os.fork() == 0:
                try:
                    work(link, train)
                finally:
                    os._exit(0)


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["serve"] else client()
