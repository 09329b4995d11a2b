"""Formats the soak test's statistics."""

from collections import Counter

from .leak_check import ALLOWANCES


def faults_in_regroupings(journal):
    count, is_regrouping = 0, False
    for event in journal.named("fault", "generation_revoked", "generation_forming", "generation_ready"):
        if event["event"] == "fault":
            count += is_regrouping
        else:
            is_regrouping = event["event"] != "generation_ready"
    return count


def unexplained_losses(journal, timeout):
    """The losses not explained by a fault on the worker, or a recent one on its host. A busy machine causes some."""
    targeted, affected_until, found = set(), {}, []
    for event in journal.named("fault", "fault_over", "worker_lost"):
        if event["event"] == "worker_lost":
            if event["pid"] not in targeted and event["time"] > affected_until.get(event["host"], 0):
                found.append(event["cause"])
            targeted.discard(event["pid"])
        elif event["kind"].endswith("_worker"):
            targeted.update(event["pids"])
        else:
            until = event["time"] + (3 * timeout if event["event"] == "fault_over" else float("inf"))
            affected_until.update(dict.fromkeys(event["hosts"], until))
    return found


def report(job, leaks):
    journal = job.journal
    faults, groups = journal.named("fault"), journal.named("generation_ready")
    seconds = journal.named("job_finished")[0]["time"] - groups[0]["time"]
    rounds = journal.answers[0][0] // job.ROUND_ITEMS
    useful = rounds * job.ROUND_SECONDS
    unexplained = unexplained_losses(journal, job.timeout)
    kinds = Counter(fault["kind"] for fault in faults)
    lines = [
        f"{len(faults)} faults in {seconds:.0f} s, with a heartbeat timeout of {job.timeout:g} s",
        "  " + ", ".join(f"{count} {kind}" for kind, count in kinds.most_common()),
        f"  {sum(fault['overlaps'] for fault in faults)} overlapped another, "
        f"and {faults_in_regroupings(journal)} occurred during a regrouping",
        f"{journal.formings} generations, of which {len(groups)} got ready; "
        f"{len(journal.named('worker_started'))} workers started; "
        f"{len(journal.named('host_barred'))} hosts blacklisted; {journal.epoch - 1} drivers replaced",
        f"{len(journal.named('shards_lost'))} times every copy of a shard was lost, and a checkpoint was used",
        f"useful work: {useful / seconds:.1%} of the time ({rounds} rounds), "
        f"and {1000 * (seconds - useful) / len(faults):.0f} ms of all else for each fault",
        f"{len(unexplained)} workers were lost through no fault",
        *(f"  {cause}" for cause in unexplained[:10]),
        "alive throughout, with their first and last counts:",
    ]
    for (name, _), series in leaks.series.items():
        if len(series) == leaks.samples:
            lines.append(
                f"  {name}: " + ", ".join(f"{series[0][key]} to {series[-1][key]} {key}" for key in ALLOWANCES)
            )
    return "\n".join(lines)
