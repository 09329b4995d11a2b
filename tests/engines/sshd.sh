#!/bin/bash
# An sshd with throwaway keys that admits only the current user. Needs: openssh-server iproute2 procps.
#   sshd.sh start DIR [ADDRESS=127.0.0.1]   then: ssh -F DIR/ssh_config ANY-NAME COMMAND (every name connects to this server)
#   sshd.sh stop DIR                        ends the listener and every process still below it
set -euo pipefail
[ $# -ge 2 ] || { sed -n '2,4s/^# \?//p' "$0" >&2; exit 2; }
verb=$1 dir=$(realpath -m "$2") address=${3:-127.0.0.1}
running() { pid=$(cat "$dir/sshd.pid" 2>/dev/null) && grep -qszF "$dir/sshd_config" "/proc/$pid/cmdline"; }
free_port() { local p; while p=$((20000 + RANDOM % 10000)); [ -n "$(ss -Htan "sport = :$p")" ]; do :; done; echo $p; }
family() { local child; echo "$1"; for child in $(ps -o pid= --ppid "$1"); do family "$child"; done; }

case $verb in
start)
  ! running || { echo "sshd.sh: already running in $dir" >&2; exit 1; }
  mkdir -p "$dir"
  [ "$(id -u)" != 0 ] || mkdir -p /run/sshd   # sshd run as root insists on it
  for key in host_key user_key; do [ -f "$dir/$key" ] || ssh-keygen -q -t ed25519 -N '' -C test -f "$dir/$key"; done
  [ -s "$dir/port" ] || free_port >"$dir/port"
  echo "test-sshd $(cat "$dir/host_key.pub")" >"$dir/known_hosts"
  cat >"$dir/sshd_config" <<CONF
Port $(cat "$dir/port")
ListenAddress $address
HostKey "$dir/host_key"
AuthorizedKeysFile "$dir/user_key.pub"
AllowUsers $(id -un)
AuthenticationMethods publickey
PidFile none
StrictModes no
UsePAM no
DisableForwarding yes
CONF
  cat >"$dir/ssh_config" <<CONF
HostName $address
Port $(cat "$dir/port")
IdentityFile "$dir/user_key"
IdentitiesOnly yes
IdentityAgent none
HostKeyAlias test-sshd
UserKnownHostsFile "$dir/known_hosts"
StrictHostKeyChecking yes
BatchMode yes
ConnectTimeout 20
KexAlgorithms curve25519-sha256
CONF
  setsid /usr/sbin/sshd -D -e -f "$dir/sshd_config" </dev/null >>"$dir/sshd.log" 2>&1 &
  echo $! >"$dir/sshd.pid"
  until ssh -n -F "$dir/ssh_config" test true 2>/dev/null; do
    if ! kill -0 $! 2>/dev/null || ((SECONDS > 60)); then tail -n 5 "$dir/sshd.log" >&2; "$0" stop "$dir"; exit 1; fi
    sleep 0.05
  done ;;
stop)
  if running; then family "$pid" | xargs kill -KILL 2>/dev/null || true; fi
  while running; do sleep 0.02; done
  rm -f "$dir/sshd.pid" ;;
*) echo "sshd.sh: unknown command $verb" >&2; exit 2 ;;
esac
