"""against_gloo.py [TYPE...]: makes each call on "gangway" and "gloo". Prints how many results it has compared."""

import copy
import faulthandler
import sys
import unittest

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed import ReduceOp
from torch.distributed.device_mesh import DeviceMesh
from torch.distributed.fsdp import fully_shard

import gangway.torch

faulthandler.dump_traceback_later(100)  # If the test times out, its output says in which call.
dist.init_process_group("gangway")
rank, size = dist.get_rank(), dist.get_world_size()
ours, gloo = dist.group.WORLD, dist.new_group(backend="gloo")

INTEGERS = [torch.int8, torch.uint8, torch.int32, torch.int64]
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
ARITHMETIC = [ReduceOp.SUM, ReduceOp.PRODUCT, ReduceOp.MIN, ReduceOp.MAX]
OPS = {
    **dict.fromkeys([*INTEGERS, torch.bool], [*ARITHMETIC, ReduceOp.BAND, ReduceOp.BOR, ReduceOp.BXOR]),
    **dict.fromkeys(FLOATS, [*ARITHMETIC, ReduceOp.AVG]),
    torch.complex64: [ReduceOp.SUM],
}
if sys.argv[1:]:
    OPS = {getattr(torch, name): OPS[getattr(torch, name)] for name in sys.argv[1:]}


def values(dtype, *shape, seed=0):
    """Small whole numbers, so that every order of reduction gives the same result."""
    numbers = torch.randint(
        0, 2 if dtype == torch.bool else 5, shape, generator=torch.Generator().manual_seed(100 * seed + rank)
    )
    return numbers * (1 + 2j) if dtype.is_complex else numbers.to(dtype)


def parts(dtype):
    return [values(dtype, 2, 3, seed=seed) for seed in range(size)]


def reducing_calls(dtype, op, group):
    dist.all_reduce(out := values(dtype, 1001), op, group)
    yield out
    dist.reduce(out := values(dtype, 7), 1, op, group)
    yield out if rank == 1 else None
    if not dtype.is_complex:
        dist.reduce_scatter_tensor(out := values(dtype, 5), values(dtype, 5 * size), op, group)
        yield out
        dist.reduce_scatter(out := values(dtype, 2, 3), parts(dtype), op, group)
        yield out


def moving_calls(dtype, group):
    dist.all_reduce(out := values(dtype, 0), group=group)
    yield out
    dist.broadcast(out := values(dtype, 40_000), 2, group, async_op=True).wait()
    yield out
    dist.all_gather(out := parts(dtype), values(dtype, 2, 3), group)
    yield out
    dist.all_gather_into_tensor(out := values(dtype, 4 * size), values(dtype, 4), group)
    yield out
    dist.scatter(out := values(dtype, 2, 3), parts(dtype) if rank == 1 else None, 1, group)
    yield out
    if not dtype.is_complex:
        dist.gather(values(dtype, 2, 3), out := parts(dtype) if rank == 2 else None, 2, group)
        yield out
    dist.all_to_all_single(out := values(dtype, 2 * size, 3), values(dtype, 2 * size, 3, seed=1), group=group)
    yield out
    sent, expected = list(range(size)), [rank] * size
    dist.all_to_all_single(out := values(dtype, rank * size, 2), values(dtype, sum(sent), 2), expected, sent, group)
    yield out
    sending = dist.isend(values(dtype, 9), (rank + 1) % size, group, tag=4)
    sender = dist.recv(out := values(dtype, 9, seed=1), None, group, tag=4)
    sending.wait()
    dist.barrier(group)
    yield out, sender


def train(wrap):
    torch.manual_seed(0)
    model = wrap(nn.Sequential(nn.Linear(6, 6), nn.Tanh(), nn.Linear(6, 3)))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for step in range(3):
        optimizer.zero_grad()
        model(values(torch.float32, 4, 6, seed=step)).square().mean().backward()
        optimizer.step()
    return [each.full_tensor() if hasattr(each, "full_tensor") else each for each in model.parameters()]


def other_calls(group):
    dist.all_gather_object(out := [None] * size, {"rank": rank}, group)
    yield [each["rank"] for each in out]
    dist.all_reduce_coalesced(out := parts(torch.float32), group=group)
    yield out
    for seed in range(20):  # Nothing but the barrier waits for these.
        dist.all_gather(out := parts(torch.int32), values(torch.int32, 2, 3, seed=seed), group, async_op=True)
    dist.barrier(group)
    yield out
    yield dist.all_reduce(values(torch.float32, 3), group=group, async_op=True).get_future().wait()
    yield train(lambda model: nn.parallel.DistributedDataParallel(model, process_group=group, bucket_cap_mb=0.0001))
    yield train(
        lambda model: nn.parallel.DistributedDataParallel(model, process_group=group, find_unused_parameters=True)
    )
    yield train(lambda model: nn.parallel.DistributedDataParallel(model, process_group=group, static_graph=True))
    yield train(lambda model: fully_shard(model, mesh=DeviceMesh.from_group(group, "cpu")))


def compare(calls, *arguments):
    count = 0
    for count, (found, expected) in enumerate(zip(calls(*arguments, ours), calls(*arguments, gloo), strict=True), 1):
        torch.testing.assert_close(
            found, expected, msg=lambda text, at=count: f"{calls.__name__}{arguments} {at}: {text}"
        )
    return count


compared = sum(compare(reducing_calls, dtype, op) for dtype, ops in OPS.items() for op in ops)
compared += sum(compare(moving_calls, dtype) for dtype in OPS) + compare(other_calls)

# Gloo lacks these, or gets them wrong.
matrix = torch.arange(12.0).view(3, 4)
expected = copy.deepcopy(matrix)
expected[:, 1] *= size
dist.all_reduce(matrix[:, 1])
assert matrix.equal(expected)
dist.all_to_all(out := [torch.empty(rank) for _ in range(size)], [torch.full([to], float(rank)) for to in range(size)])
assert [each.tolist() for each in out] == [[sender] * rank for sender in range(size)]
dist.reduce_scatter(out := torch.empty(rank + 1), [torch.ones(to + 1) for to in range(size)])
assert out.tolist() == [size] * (rank + 1)
dist.reduce_scatter(out := torch.empty(4 * rank + 4), [torch.ones(2, 2 * to + 2).t() for to in range(size)])
assert out.eq(size).all()
with unittest.TestCase().assertRaisesRegex(gangway.Error, "complex64 can be reduced only by SUM and AVG"):
    dist.reduce(values(torch.complex64, 2), 0, ReduceOp.PRODUCT)
for ranks in ([0, 2], [1, 2], [1]):
    subgroup = dist.new_group(ranks)
    if rank in ranks:
        dist.all_reduce(out := torch.tensor(10**rank), group=subgroup)
        assert out == sum(10**each for each in ranks)

dist.destroy_process_group()
if rank == 0:
    print(compared, "alike")
