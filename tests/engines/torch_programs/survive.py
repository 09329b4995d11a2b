"""survive.py BACKEND plain|batch_norm calm|faults [FOLDER]: DDP training that injects its own faults."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn

import gangway.torch as gw

backend, kind, plan, *folder = sys.argv[1:]
SAMPLES, BATCH, EPOCHS = 103, 16, 4  # 7 steps an epoch, with uneven shares.

# By step: where, which ranks, and the signal. Step 7 ends an epoch, so the scheduler's step must not be lost.
FAULTS = {
    2: ("forward", [0], signal.SIGKILL),
    6: ("backward", [1, 2], signal.SIGKILL),
    7: ("forward", [2], signal.SIGKILL),
    11: ("before commit", [0], signal.SIGKILL),
    15: ("backward", [1], signal.SIGSTOP),
    19: ("forward", [1], signal.SIGTERM),
}
# By step: the size that training waits for. The test adds a host when it sees the file `grow`.
SIZES = {5: 3, 7: 3, 10: 3, 14: 3, 18: 3, 22: 4}


def inject(where, state):
    place, ranks, number = FAULTS.get(state.step, (None, [], None))
    if plan == "faults" and place == where and dist.get_rank() in ranks:
        once = Path(f"fault-{state.step}-{dist.get_rank()}")
        if not once.exists():
            once.write_text(str(os.getpid()))
            if number == signal.SIGTERM:  # An agent sends it to the loaders too.
                for child in torch.multiprocessing.active_children():
                    os.spawnlp(os.P_WAIT, "sh", "sh", "-c", f"kill {child.pid}")
            os.kill(os.getpid(), number)


def await_size(state):
    if plan == "faults" and state.step == 22:
        Path("grow").touch()
    while plan == "faults" and dist.get_world_size() < SIZES.get(state.step, 0):
        time.sleep(0.05)
        state.commit()


torch.manual_seed(0)
torch.set_default_dtype(torch.float64)
dataset = torch.utils.data.TensorDataset(torch.arange(SAMPLES), torch.randn(SAMPLES, 4), torch.randn(SAMPLES, 1))
middle = nn.BatchNorm1d(8) if kind == "batch_norm" else nn.Identity()
model = nn.Sequential(nn.Linear(4, 8), middle, nn.Tanh(), nn.Linear(8, 1))
optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
scheduler = torch.optim.lr_scheduler.MultiStepLR(optimizer, [1, 2], 0.5)
sampler = gw.Sampler(dataset, BATCH, seed=3)
counts = torch.zeros(EPOCHS, SAMPLES)
state = gw.State(
    model, optimizer, scheduler=scheduler, sampler=sampler, counts=counts, step=0, checkpoints=(folder or [None])[0]
)
model[2].register_forward_hook(lambda *_: inject("forward", state))
model[0].weight.register_hook(lambda _: inject("backward", state))


@gw.elastic(backend=backend)
def train(state):
    print(json.dumps({"pid": os.getpid(), "step": state.step, "size": dist.get_world_size()}), flush=True)
    assert middle.training and model[0].weight.requires_grad
    await_size(state)
    ddp = nn.parallel.DistributedDataParallel(model, bucket_cap_mb=0.0001)
    loader = sampler.loader(num_workers=1 if plan == "faults" else 0)
    while sampler.epoch < EPOCHS:
        for indices, inputs, targets in loader:
            optimizer.zero_grad()
            (nn.functional.mse_loss(ddp(inputs), targets) * sampler.weight).backward()
            optimizer.step()
            model.eval().requires_grad_(False)  # A generation that ends here must not leave the model so.
            seen = torch.bincount(indices, minlength=SAMPLES)
            dist.all_reduce(seen)
            counts[sampler.epoch] += seen
            inject("before commit", state)
            state.step += 1
            state.commit()
            await_size(state)
            model.train().requires_grad_(True)
        scheduler.step()


train(state)
if gw.rank() == 0:
    weights = torch.cat([each.flatten() for each in model.parameters()]).tolist()
    batches = int(getattr(middle, "num_batches_tracked", 0))
    print(json.dumps({"weights": weights, "counts": counts.unique().tolist(), "step": state.step, "batches": batches}))
