"""Times the backend "gangway" beside Gloo, and a recovery under @elastic beside torchrun's restart.

Usage: pytorch.py BUILD_FOLDER [calls|recovery], with a Python that has PyTorch. It starts itself as the workers.
"""

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = {"4 B": 4, "4 KiB": 2**12, "32 KiB": 2**15, "128 KiB": 2**17, "1 MiB": 2**20, "16 MiB": 2**24, "64 MiB": 2**26}
MODELS = {"4 layers of 128": 128, "4 layers of 1,024": 1024}
TURNS = 9
RECOVERIES = 3
KILLED_AT, LAST_STEP = 20, 25


def figure(table, labels, who, value, unit, *target_and_ratio):
    print("figure", table, labels, who, f"{value:.6g}", unit, *target_and_ratio, sep="\t", flush=True)


def make_model(width):
    import torch

    torch.manual_seed(0)
    model = torch.nn.Sequential(
        *[layer for _ in range(4) for layer in (torch.nn.Linear(width, width), torch.nn.Tanh())]
    )
    return model, torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9), torch.randn(32, width)


def take_step(ddp, optimizer, inputs):
    optimizer.zero_grad()
    ddp(inputs).square().mean().backward()
    optimizer.step()


def time_calls():
    import torch
    import torch.distributed as dist

    import gangway.torch  # noqa: F401

    dist.init_process_group("gangway")
    groups = [dist.group.WORLD, dist.new_group(backend="gloo")]

    def compare(labels, target, calls, repeats):
        """The two take turns. The first turn warms up."""
        seconds = [[], []]
        for _ in range(TURNS + 1):
            for call, samples in zip(calls, seconds, strict=True):
                dist.barrier()
                start = time.perf_counter()
                for _ in range(repeats):
                    call()
                samples.append((time.perf_counter() - start) / repeats)
        ours, theirs = seconds[0][1:], seconds[1][1:]
        if dist.get_rank() == 0:
            ratio = statistics.median(one / other for one, other in zip(ours, theirs, strict=True))
            figure("pytorch", labels, "Gangway", 1e6 * statistics.median(ours), "µs")
            figure("pytorch", labels, "Gloo", 1e6 * statistics.median(theirs), "µs", target, f"{ratio:.4g}")

    for name, size in SIZES.items():
        data = torch.zeros(size // 4)
        calls = [lambda group=group, data=data: dist.all_reduce(data, group=group) for group in groups]
        compare(f"Call=all_reduce;Size={name}", 0.5 if size >= 2**17 else 1, calls, min(50, max(2, 2**25 // size)))
        calls[0](data=data.fill_(1))
        assert data.eq(dist.get_world_size()).all()

    for name, width in MODELS.items():
        models = [make_model(width) for _ in groups]
        steps = [
            (torch.nn.parallel.DistributedDataParallel(model, process_group=group), optimizer, inputs + dist.get_rank())
            for group, (model, optimizer, inputs) in zip(groups, models, strict=True)
        ]
        compare(f"Call=DDP step;Size={name}", 1, [lambda step=step: take_step(*step) for step in steps], 10)
        torch.testing.assert_close(*[model.state_dict() for model, _, _ in models])
    dist.destroy_process_group()


def train_through_kill(launcher):
    """The last rank kills itself. Rank 0 prints the seconds from then to the end of that step."""
    import torch
    import torch.distributed as dist

    import gangway.torch as gw

    model, optimizer, inputs = make_model(128)
    killed = Path("killed")

    def run(first_step, save):
        ddp = torch.nn.parallel.DistributedDataParallel(model)
        for step in range(first_step, LAST_STEP):
            if step == KILLED_AT and dist.get_rank() == dist.get_world_size() - 1 and not killed.exists():
                killed.write_text(str(time.monotonic()))
                os.kill(os.getpid(), signal.SIGKILL)
            take_step(ddp, optimizer, inputs)
            if step == KILLED_AT and dist.get_rank() == 0:
                print("recovered", time.monotonic() - float(killed.read_text()), flush=True)
            save(step + 1)
            if step + 1 == KILLED_AT:
                dist.barrier()  # Rank 0 has saved, and the others are not waiting for it, when the clock starts.

    if launcher == "gangway":

        def commit(step):
            state.step = step
            state.commit()

        state = gw.State(model, optimizer, step=0)
        gw.elastic(lambda state: run(state.step, commit))(state)
        return

    def checkpoint(step):
        if dist.get_rank() == 0:
            torch.save((step, model.state_dict(), optimizer.state_dict()), "checkpoint")

    first_step = 0
    if killed.exists():
        first_step, weights, momentum = torch.load("checkpoint")
        model.load_state_dict(weights)
        optimizer.load_state_dict(momentum)
    # torchrun keeps its store, and with it the dead attempt's addresses.
    store, rank, size = next(dist.rendezvous("env://"))
    store = dist.PrefixStore(os.environ["TORCHELASTIC_RESTART_COUNT"], store)
    dist.init_process_group("gloo", store=store, rank=rank, world_size=size)
    run(first_step, checkpoint)
    dist.destroy_process_group()


def launch(build, *command):
    variables = {"PYTHONPATH": str(build / "python"), "PYTHON_EXEC": sys.executable, "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        variables |= {"TMPDIR": folder, "GANGWAY_SECRET_FILE": f"{folder}/secret"}
        done = subprocess.run(
            command, env=os.environ | variables, cwd=folder, capture_output=True, text=True, timeout=300
        )
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return done.stdout.splitlines()


def main(build, parts):
    script = Path(__file__).resolve()
    gangway = [build / "bin/gangway", "run", "--no-prefix"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=3", "--max-restarts=1"]
    if "calls" in parts:
        print(*launch(build, *gangway, "-n", "2", "--reset-limit", "0", script, "--calls"), sep="\n")
    for _ in range(RECOVERIES if "recovery" in parts else 0):
        for who, command, *target in (
            ("Gangway", [*gangway, "-n", "3", "--min-np", "2"]),
            ("torchrun", torchrun, 1 / 50),
        ):
            lines = launch(build, *command, script, "--recovery", who.lower())
            (seconds,) = [float(line.split()[-1]) for line in lines if "recovered" in line]
            figure("pytorch_recovery", "From=SIGKILL to next finished step", who, 1e3 * seconds, "ms", *target)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--calls"]:
            time_calls()
        case ["--recovery", launcher]:
            train_through_kill(launcher)
        case [build, *parts] if set(parts) <= {"calls", "recovery"}:
            main(Path(build).resolve(), parts or ["calls", "recovery"])
        case _:
            sys.exit(__doc__)
