#!/bin/bash
# A real Slurm cluster on the hosts of netns.sh: controller on "head", nodes n1..nN with 4 CPUs and 2 fake GPUs each.
# Needs root and: slurmctld slurmd slurm-client munge iproute2 nftables. Keep DIR short (it holds Unix sockets).
#   slurm.sh start DIR [N=4]          slurm.sh exec DIR srun -N2 hostname          slurm.sh stop DIR
# DIR is also a netns.sh directory: `netns.sh cut DIR n1 n2` works on it.
set -euo pipefail
[ $# -ge 2 ] || { sed -n '2,5s/^# \?//p' "$0" >&2; exit 2; }
verb=$1 dir=$(realpath -m "$2"); shift 2
netns=$(dirname "$(realpath "$0")")/netns.sh
export SLURM_CONF=$dir/slurm.conf PATH=$PATH:/usr/sbin
daemon() { local host=$1 log=$2; shift 2; setsid "$netns" exec "$dir" "$host" "$@" </dev/null >"$dir/$log.log" 2>&1 & }

case $verb in
start)
  count=${1:-4}
  "$netns" start "$dir" "$count"
  trap 'tail -n 5 "$dir"/*.log >&2; "$0" stop "$dir"' EXIT
  rm -rf "$dir/slurm-state" "$dir"/slurm-spool-n* "$dir"/munge.* "$dir"/gpu[01]
  mkdir "$dir/slurm-state"
  (umask 077; head -c 128 /dev/urandom >"$dir/munge.key")
  for g in 0 1; do mknod "$dir/gpu$g" c 1 3; done   # copies of the null device
  echo "Name=gpu File=$dir/gpu[0-1]" >"$dir/gres.conf"
  echo "CgroupPlugin=cgroup/v1" >"$dir/cgroup.conf"
  cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=head
SlurmUser=root
AuthInfo=socket=$dir/munge.sock
StateSaveLocation=$dir/slurm-state
SlurmdSpoolDir=$dir/slurm-spool-%n
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=5
GresTypes=gpu
NodeName=n[1-$count] CPUs=4 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
  daemon head munged munged -F -f --key-file="$dir/munge.key" --socket="$dir/munge.sock" \
    --pid-file="$dir/munge.pid" --seed-file="$dir/munge.seed"
  for _ in $(seq 100); do munge -n -S "$dir/munge.sock" >/dev/null 2>&1 && break; sleep 0.05; done
  daemon head slurmctld slurmctld -D -c
  for i in $(seq "$count"); do mkdir "$dir/slurm-spool-n$i"; daemon "n$i" "slurmd-n$i" slurmd -D; done
  until [ "$("$0" exec "$dir" sinfo -hN -o %t 2>/dev/null | grep -cx idle)" = "$count" ]; do
    [ $SECONDS -lt 120 ] || { echo "slurm.sh: the nodes did not come up" >&2; exit 1; }
    sleep 0.1
  done
  trap - EXIT ;;
exec) exec "$netns" exec "$dir" head "$@" ;;
stop) exec "$netns" stop "$dir" ;;
*) echo "slurm.sh: unknown command $verb" >&2; exit 2 ;;
esac
