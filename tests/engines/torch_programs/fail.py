"""A job whose last rank fails in its third step, while the others are in an allreduce: fail.py HOW."""

import ctypes
import datetime
import os
import resource
import signal
import sys
import threading
import time

import torch
import torch.distributed as dist
from torch.distributed.elastic.multiprocessing.errors import record

HOW = sys.argv[1]
IS_CULPRIT = int(os.environ["RANK"]) == int(os.environ["WORLD_SIZE"]) - 1


def fail():
    if HOW in ("exception", "recorded"):
        raise ValueError("bad label in batch 3")
    if HOW == "segfault":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ctypes.string_at(0)
    if HOW == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    threading.Event().wait()


def train():
    dist.init_process_group("gloo")
    group = dist.new_group(timeout=datetime.timedelta(seconds=2)) if HOW == "timeout" else None
    for step in range(1, 10):
        print(f"loading batch {step}")
        if step == 3 and IS_CULPRIT:
            fail()
        if step == 3:
            time.sleep(0.5)
            print(*(f"waiting, line {line}" for line in range(40)), sep="\n")
        dist.all_reduce(torch.ones(4), group=group)


try:
    record(train)() if HOW == "recorded" else train()
finally:
    dist.destroy_process_group()
    if IS_CULPRIT:  # It flushes its logs, so its peers exit first.
        time.sleep(600 if HOW == "recorded" else 2)
