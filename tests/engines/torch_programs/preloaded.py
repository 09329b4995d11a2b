"""A fork server, which saves the seconds that each import of PyTorch takes. PRELOADED_SOCKET names its socket.

`preloaded.py serve MODULE...` imports the modules once. `preloaded.py SCRIPT ARGUMENTS` and `preloaded.py -m MODULE
ARGUMENTS` stand in for `python`: the server forks a process with the client's environment, folder, output streams and
simulated host. The client ends as that process does, and if the client dies, so does the process.
"""

import ctypes
import importlib
import json
import os
import runpy
import select
import signal
import socket
import sys
import threading
import traceback

NAMESPACES = ("net", "uts", "mnt")


def client(link):
    link.connect(os.environ["PRELOADED_SOCKET"])
    namespaces = [os.open(f"/proc/self/ns/{name}", os.O_RDONLY) for name in NAMESPACES]
    socket.send_fds(link, [json.dumps([sys.argv[1:], dict(os.environ), os.getcwd()]).encode()], [1, 2, *namespaces])
    status = int(link.recv(16) or -signal.SIGKILL)
    if status < 0:
        os.kill(os.getpid(), -status)
    sys.exit(status)


def take_clients_place(request, descriptors):
    arguments, variables, folder = json.loads(request)
    os.dup2(descriptors[0], 1)
    os.dup2(descriptors[1], 2)
    for name, namespace in zip(NAMESPACES, descriptors[2:], strict=True):
        is_ours = os.path.samestat(os.fstat(namespace), os.stat(f"/proc/self/ns/{name}"))
        if not is_ours and ctypes.CDLL(None).setns(namespace, 0) != 0:
            raise OSError(f"cannot enter the client's {name} namespace")
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    return arguments


def work(request, descriptors):
    """Returns the exit status."""
    try:
        arguments = take_clients_place(request, descriptors)
        is_module = arguments[0] == "-m"
        sys.argv = arguments[is_module:]
        (runpy.run_module if is_module else runpy.run_path)(sys.argv[0], run_name="__main__")
    except SystemExit as asked:
        return asked.code or 0
    except Exception:  # noqa: BLE001
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
    return 0


def supervise(link):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    request, descriptors, *_ = socket.recv_fds(link, 1 << 17, 2 + len(NAMESPACES))
    if (pid := os.fork()) == 0:
        os._exit(work(request, descriptors))
    threading.Thread(target=lambda: select.select([link], [], []) and os.kill(pid, signal.SIGKILL), daemon=True).start()
    ended = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)  # Its ID stays taken, for that thread's sake.
    link.send(str(ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status).encode())


def serve(server, modules):
    for name in modules:
        importlib.import_module(name)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    server.bind(os.environ["PRELOADED_SOCKET"])
    server.listen(64)
    threading.Thread(target=lambda: os.read(0, 1) or os._exit(0), daemon=True).start()  # Ends with the test.
    print("ready", flush=True)
    while True:
        with server.accept()[0] as link:
            if os.fork() == 0:
                try:
                    supervise(link)
                finally:
                    os._exit(0)


if __name__ == "__main__":
    end = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    serve(end, sys.argv[2:]) if sys.argv[1] == "serve" else client(end)
