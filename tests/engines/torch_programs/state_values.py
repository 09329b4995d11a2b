"""What a State holds and refuses, and a Sampler with fewer samples than ranks. Needs three ranks."""

import collections
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy
import torch
import torch.distributed as dist
from torch.distributed.fsdp import fully_shard

import gangway.torch as gw
from gangway.torch import codec

check = unittest.TestCase()


def plain_values():
    return {
        "text": ["é\ud800", b"\0\xff", b"", None, True, 2**80, float("inf"), (1, [2]), {"b", "a"}, torch.Size([2])],
        "keys": {1: "int", "1": "str", (1,): collections.Counter("aab")},
    }


with check.assertRaisesRegex(gw.Error, r"cannot hold log\['file'\], a object"):
    gw.State(log={"file": object()})
with check.assertRaisesRegex(gw.Error, "only inside an @elastic"):
    gw.State().commit()
with check.assertRaisesRegex(gw.Error, "'_best', since it would not be saved"):
    gw.State()._best = 0.5

model, outside = torch.nn.Linear(3, 3), torch.nn.Parameter(torch.ones(5))
optimizer = torch.optim.SGD([*model.parameters(), outside])
with check.assertRaisesRegex(gw.Error, r"optimizer trains a parameter of shape \[5\]"):
    gw.elastic(print)(gw.State(model, optimizer, in_a_list=[outside]))

with check.assertRaisesRegex(gw.Error, "has format 2, but this release reads only up to format 1"):
    codec.decode(memoryview(b"GWPT\2" + bytes(11)))
with check.assertRaisesRegex(gw.Error, "not that of a State"):
    codec.decode(memoryview(bytes(100)))

dataset, zero = torch.tensor([1.0, 5.0]), torch.tensor(0.0)
sampler, longer = gw.Sampler(dataset, 2), gw.Sampler(range(12), 3)
history = []
transposed = torch.arange(6, dtype=torch.bfloat16).view(2, 3).t()


def step():
    (outside.sum() * longer.weight).backward()
    optimizer.step()


def refuse_mistaken_loops(state):
    for _ in longer.loader():  # Evaluates in the middle of a step.
        list(sampler.loader())
        step()
        state.commit()
    batches = iter(longer.loader())
    for _ in zip(batches, batches, strict=True):  # Mixes two batches.
        step()
        state.commit()

    batches = iter(longer.loader())
    next(batches), next(batches), step(), state.commit(), next(batches), step()
    with check.assertRaisesRegex(gw.Error, "is read ahead of the training"):
        state.commit()
    with check.assertRaisesRegex(gw.Error, "only on the thread"), ThreadPoolExecutor() as threads:
        threads.submit(next, batches).result()

    outside.sum().backward()
    with check.assertRaisesRegex(gw.Error, "gradients that no optimizer has applied"):
        state.commit()
    (outside.sum() * float("inf")).backward()
    state.commit()


@gw.elastic
def work(state):
    state.model = wrapper = torch.nn.parallel.DistributedDataParallel(model)
    state.best, state.worst = torch.tensor(2.0), torch.tensor(3.0)
    history.append("kept")
    state.commit()
    state.text, state.later, state.best, state.worst = "changed", 1, dataset[0], zero
    transposed.zero_()
    history.append("rolled back")
    arrays["array"] += 5
    state.restore()
    check.assertEqual([state.history is history, history, state.array is arrays["array"]], [True, ["kept"], True])
    check.assertIs(state.model, wrapper)
    check.assertEqual([state.best, state.worst, dataset.tolist()], [2, 3, [1, 5]])
    check.assertEqual({"text": state.text, "keys": state.keys}, plain_values())
    check.assertEqual([state.transposed is transposed, transposed[2].tolist()], [True, [2, 5]])
    check.assertEqual([state.array.tolist(), state.number.dtype, hasattr(state, "later")], [[0, 1], "float32", False])

    next(iter(longer.loader()))
    outside.sum().backward()
    with check.assertRaisesRegex(gw.Error, "has not used sampler.weight"):
        state.commit()
    state.restore()

    means = []
    for batch in sampler.loader():
        dist.all_reduce(mean := batch.mean() * sampler.weight, dist.ReduceOp.AVG)
        means.append(float(mean))
        if len(means) == 1:
            state.restore()  # The batch is taken again.
    check.assertEqual([means, sampler.epoch, len(sampler.indices)], [[3, 3], 1, int(dist.get_rank() < 2)])

    refuse_mistaken_loops(state)

    sampler.dataset = range(3)
    with check.assertRaisesRegex(gw.Error, "had 2 samples, but now has 3"):
        sampler.loader()
    state.too_late = torch.nn.Identity()
    with check.assertRaisesRegex(gw.Error, "a rank that joins would have no 'too_late'"):
        state.commit()
    with check.assertRaisesRegex(gw.Error, "put it in the State"):
        gw.Sampler([1], 1).loader()
    state.model = fully_shard(torch.nn.Linear(3, 3))
    with check.assertRaisesRegex(gw.Error, r"cannot hold model\['weight'\].*FSDP2"):
        state.commit()
    return "right"


arrays = {"array": numpy.arange(2), "number": numpy.float32(1)}
tensors = {"outside": outside, "transposed": transposed, "best": zero, "worst": zero}
print(
    work(
        gw.State(
            model, optimizer, sampler=sampler, longer=longer, history=history, **tensors, **arrays, **plain_values()
        )
    )
)
