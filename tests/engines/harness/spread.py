"""Checks a paused job's placement and transports, by asking the kernel rather than the job."""

import itertools
import re
from pathlib import Path


def workers_by_host(run, hosts):
    """The pids of the newest generation, by the name of the host that each runs on."""
    pids = set(run.events("generation_ready")[-1]["pids"])
    found = {host.name: pids & {each.pid for each in host.processes()} for host in hosts}
    return {name: own for name, own in found.items() if own}


def tcp_pairs(hosts):
    """For each TCP connection, the pids at its two ends and the address at the first."""
    ends = {}
    for host in hosts:
        for line in host.output_of("ss", "-Htnp", "state", "established").splitlines():
            _, _, own, other, *users = line.replace("[::ffff:", "").replace("[", "").replace("]", "").split()
            if pid := re.search(r"pid=(\d+)", "".join(users)):
                ends[own, other] = int(pid[1])
    return {
        (pid, ends[other, own], own.rsplit(":", 1)[0]) for (own, other), pid in ends.items() if (other, own) in ends
    }


def shared_memory(pid):
    lines = Path(f"/proc/{pid}/maps").read_text().splitlines()
    return {line.split()[4] for line in lines if "/memfd:" in line and line.split()[1] == "rw-s"}


def assert_spread(test, run, hosts, counts):
    """Each host has `counts[name]` workers, which use shared memory locally and its main address between hosts."""
    assert_links(test, workers_by_host(run, hosts), hosts, counts)


def assert_links(test, workers, hosts, counts):
    """The same for `workers`, which are pids by host."""
    test.assertEqual({name: len(pids) for name, pids in workers.items()}, counts)
    host_of = {pid: name for name, pids in workers.items() for pid in pids}
    for one, other in itertools.combinations(host_of, 2):
        test.assertEqual(bool(shared_memory(one) & shared_memory(other)), host_of[one] == host_of[other])
    links = [(one, other, address) for one, other, address in tcp_pairs(hosts) if {one, other} <= host_of.keys()]
    # Under another launcher, rank 0 also runs the driver, to which every worker connects, including itself.
    drivers = {one for one, other, _ in links if one == other}
    links = [link for link in links if host_of[link[0]] != host_of[link[1]] or not drivers & set(link[:2])]
    test.assertEqual([link for link in links if host_of[link[0]] == host_of[link[1]]], [])
    used = {(host_of[one], address) for one, _, address in links}
    test.assertEqual(used, {(name, hosts[name].address) for name in counts})
