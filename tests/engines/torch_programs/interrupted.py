"""interrupted.py allreduce|backward|commit|death: rank 1 never makes rank 0's call, or dies. Prints what each gets."""

import os
import signal
import sys
import threading

import torch
import torch.distributed as dist

import gangway.torch as gw

where = sys.argv[1]
signal.signal(signal.SIGINT, signal.default_int_handler)


def wait_in(call, group):
    if group.rank == 1:
        if where == "death":
            os._exit(0)
        failure = group.failure(wait=100)
        print(f"rank 1: rank {failure.rank} is to blame", flush=True)
        sys.exit(0)
    if where != "death":
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        call()
    except KeyboardInterrupt:
        print("rank 0: interrupted", flush=True)
        sys.exit(0)
    except gw.Error as error:
        print(f"rank 0: {error.code.name} {error.rank}: {error}", flush=True)


if where == "commit":
    gw.elastic(lambda state: wait_in(state.commit, dist.group.WORLD.group))(gw.State())
else:
    dist.init_process_group("gangway")
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(2, 2))
    loss = model(torch.ones(2)).sum()
    dist.barrier()
    wait_in((lambda: dist.all_reduce(torch.ones(2))) if where == "allreduce" else loss.backward, dist.group.WORLD.group)
    dist.destroy_process_group()
