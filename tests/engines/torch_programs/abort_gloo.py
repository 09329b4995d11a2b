"""The group fails while rank 0 waits in Gloo for rank 1, which keeps its connections. Needs two ranks."""

import time
from pathlib import Path

import torch
import torch.distributed as dist

import gangway.torch as gw
from gangway.torch import generation

aborted = Path("aborted")


@gw.elastic(backend="gloo")
def work(state):
    if not aborted.exists() and dist.get_rank() == 1:
        time.sleep(0.3)
        generation.current.group.revoke("to see Gloo's call end")
        while not aborted.exists():
            time.sleep(0.02)
    try:
        dist.all_reduce(total := torch.ones(1))
    except RuntimeError:
        aborted.touch()
        raise
    return int(total)


print("total", work(gw.State()))
