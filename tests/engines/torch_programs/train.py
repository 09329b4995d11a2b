"""An ordinary DistributedDataParallel script, which knows nothing of Gangway: train.py CHECKPOINT [VICTIM].

Rank VICTIM kills itself halfway through the first run. After the restart it starts 2 s later than the others.
"""

import os
import signal
import sys
import time

import torch
import torch.distributed as dist

STEPS = 10


def train(checkpoint, victim=None):
    is_victim = os.environ["RANK"] == victim
    restarts = int(os.environ["TORCHELASTIC_RESTART_COUNT"])
    if is_victim and restarts > 0:
        time.sleep(2)
    dist.init_process_group("gloo")
    first, weight = torch.load(checkpoint) if os.path.exists(checkpoint) else (0, 0.0)
    layer = torch.nn.Linear(1, 1, bias=False, dtype=torch.float64)
    torch.nn.init.constant_(layer.weight, weight)
    model = torch.nn.parallel.DistributedDataParallel(layer)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    sample = torch.tensor([dist.get_rank() + 1.0], dtype=torch.float64)
    for step in range(first, STEPS):
        if is_victim and restarts == 0 and step == STEPS // 2:
            os.kill(os.getpid(), signal.SIGKILL)
        optimizer.zero_grad()
        (model(sample) - 3 * sample).square().sum().backward()
        optimizer.step()
        if dist.get_rank() == 0:
            torch.save((step + 1, layer.weight.item()), checkpoint + ".new")
            os.replace(checkpoint + ".new", checkpoint)
        dist.barrier()
    if dist.get_rank() == 0:
        print(first, restarts, layer.weight.item(), flush=True)
    dist.destroy_process_group()


if __name__ == "__main__":
    train(*sys.argv[1:])
