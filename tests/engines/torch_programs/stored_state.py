"""stored_state.py write|read FOLDER: writes a checkpoint halfway through an epoch, or resumes from it and checks it.

The folders in tests/stored/torch-* were written by it, so the values here can never change.
"""

import collections
import sys
import unittest

import numpy
import torch
from torch import nn

import gangway.torch as gw

action, folder = sys.argv[1:]
check = unittest.TestCase()

PLAIN = {
    "scalars": [None, True, -(2**80), 0.1, float("inf"), "é", b"\0\xff"],
    "containers": [(1, [2]), {"b", "a"}, frozenset([3]), torch.Size([2]), collections.OrderedDict(z=1, a=2)],
    "keys": {1: "int", "1": "str", (1,): collections.Counter("aab")},
}

model = nn.Sequential(nn.Linear(2, 1), nn.BatchNorm1d(1))
optimizer = torch.optim.SGD(model[0].parameters(), lr=0.5, momentum=0.5)
scheduler = torch.optim.lr_scheduler.MultiStepLR(optimizer, [1, 2], 0.5)
sampler = gw.Sampler(range(12), 4, seed=7)
halves = torch.zeros(2, dtype=torch.bfloat16)


def step():
    optimizer.zero_grad()
    model[0](torch.tensor([1.0, 2.0])).backward()
    optimizer.step()
    scheduler.step()


def write(state):
    model[0].load_state_dict({"weight": torch.tensor([[3.0, 4.0]]), "bias": torch.tensor([5.0])})
    model[1](torch.tensor([[10.0], [30.0]]))
    step()
    halves.copy_(torch.tensor([1.5, -2]))
    state.plain, state.array, state.number = PLAIN, numpy.int16([[1, 2], [3, 4]]), numpy.float32(0.5)
    list(sampler.loader())
    state.taken = next(iter(sampler.loader())).tolist()
    state.checkpoint()


def read(state):
    check.assertEqual(repr(state.plain["scalars"]), repr(PLAIN["scalars"]))
    check.assertEqual(state.plain, PLAIN)
    check.assertEqual([*map(type, state.plain["containers"])], [*map(type, PLAIN["containers"])])
    check.assertEqual([state.array.tolist(), state.array.dtype], [[[1, 2], [3, 4]], "int16"])
    check.assertEqual([state.number, state.number.dtype, halves.tolist()], [0.5, "float32", [1.5, -2]])
    check.assertEqual([model[1].running_mean.item(), model[1].num_batches_tracked.item()], [2, 1])

    step()  # The result needs the momentum and the learning rate.
    check.assertEqual([model[0].weight.tolist(), model[0].bias.tolist()], [[[2.125, 2.25]], [4.125]])
    check.assertEqual(scheduler.get_last_lr(), [0.125])

    check.assertEqual(sampler.epoch, 1)
    rest = torch.cat(list(sampler.loader())).tolist()
    check.assertEqual(sorted(state.taken + rest), list(range(12)))
    print("right")


values = {"scheduler": scheduler, "sampler": sampler, "halves": halves}
gw.elastic({"write": write, "read": read}[action])(gw.State(model, optimizer, **values, checkpoints=folder))
