"""Checks that Gangway's store server and PyTorch's give the same results for every TCPStore call.

Then it runs its arguments as a command, with the port of PyTorch's server appended.
"""

import os
import subprocess
import sys
import threading
from datetime import timedelta

import torch.distributed as dist

SHORT_TIMEOUT = timedelta(milliseconds=50)


def outcome(call, *arguments):
    try:
        return call(*arguments)
    except dist.DistError as error:
        return type(error).__name__


def woken(store, wait, write):
    """Returns the result of `wait` when another connection calls `write`, most likely while `wait` is blocked."""
    writer = threading.Timer(0.05, write, [store.clone()])
    writer.start()
    result = wait()
    writer.join()
    return result


def answers(store):
    large = bytes(range(256)) * 8192
    yield store.set("k", "v"), store.get("k"), store.set("large", large), store.get("large") == large
    yield store.set("", ""), store.get(""), store.set("a//b", b"\0\xff"), store.get("a//b")
    yield store.add("n", 5), store.add("n", -7), store.get("n")
    yield [store.compare_set("c", *pair) for pair in (("a", "b"), ("", "b"), ("a", "c"), ("b", "d"))]
    yield store.check(["k", "n"]), store.check(["k", "absent"])
    yield store.append("k", "w"), store.append("new", "w"), store.multi_get(["k", "new", "k"])
    yield store.multi_set(["x", "y"], ["1", ""]), store.multi_get(["y", "x"])
    yield store.delete_key("x"), store.delete_key("x")
    yield outcome(store.wait, ["k", "absent"], SHORT_TIMEOUT), store.get("k")
    yield store.queue_push("q", "1"), store.queue_push("q", "2"), store.queue_len("q"), store.check(["q"])
    yield store.num_keys(), sorted(store.list_keys())
    yield store.queue_pop("q"), store.queue_pop("q"), store.queue_len("q"), store.check(["q"])
    yield outcome(store.queue_pop, "q", False)
    yield woken(store, lambda: store.queue_pop("q"), lambda other: other.queue_push("q", "3"))
    yield woken(store, lambda: store.get("appended"), lambda other: other.append("appended", "a"))
    yield woken(store, lambda: store.multi_get(["p", "r"]), lambda other: other.multi_set(["p", "r"], ["1", "2"]))
    if hasattr(store, "barrier"):
        yield woken(store, lambda: store.barrier("b", 2), lambda other: other.barrier("b", 2)), store.get("b")
    yield outcome(store.add, "k", 1)


own_server = dist.TCPStore("127.0.0.1", 0, is_master=True)
theirs = list(answers(dist.TCPStore("127.0.0.1", own_server.port)))
ours = list(answers(dist.TCPStore(os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"]))))
for found, expected in zip(ours, theirs, strict=True):
    assert found == expected, (found, expected)
print(len(ours), "alike")

own_server.set("from python", "hello")
subprocess.run([*sys.argv[1:], str(own_server.port)], check=True)
print(own_server.get("from c++").decode())
