"""DDP training that survives the loss of workers. `kill -9` any process whose ID it prints.

gangway run -n 4 --min-np 2 train.py [CHECKPOINT_FOLDER]
"""

import os
import sys

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import TensorDataset

import gangway.torch as gw

torch.manual_seed(0)
points = torch.randn(4000, 2)
labels = (points[:, 0] * points[:, 1] > 0).long()
dataset = TensorDataset(points, labels)

model = nn.Sequential(nn.Linear(2, 32), nn.Tanh(), nn.Linear(32, 2))
optimizer = torch.optim.SGD(model.parameters(), lr=0.2, momentum=0.9)
scheduler = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.7)
sampler = gw.Sampler(dataset, batch_size=128)


@gw.elastic
def train(state: gw.State) -> None:  # Entered again after each regrouping, from the last commit.
    print(f"process {os.getpid()} is rank {dist.get_rank()} of {dist.get_world_size()} from step {state.step}")
    ddp = DistributedDataParallel(model)
    loader = sampler.loader(num_workers=1)
    while sampler.epoch < 5:
        for inputs, targets in loader:
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(ddp(inputs), targets)
            (loss * sampler.weight).backward()
            optimizer.step()
            state.step += 1
            state.commit()
        scheduler.step()


folder = sys.argv[1] if len(sys.argv) > 1 else None
train(gw.State(model, optimizer, scheduler=scheduler, sampler=sampler, step=0, checkpoints=folder))
if gw.rank() == 0:
    print(f"accuracy: {(model(points).argmax(1) == labels).float().mean():.1%}")
