#!/bin/bash
# Several "hosts" on one machine, each with its own network, host name and /etc/hosts; files and pids are shared.
# Hosts n1..nN are 10.77.0.1..N, joined by veth pairs to a bridge in host "head" (10.77.0.254). There is no route out.
# Needs root, iproute2, nftables.
#   netns.sh start DIR [N=2] [SHAPE...]   DIR/addresses then has lines of "HOST ADDRESS", each host's main one first
#     ipv6         fd77::1..N and fd77::254, and no IPv4 address at all, not even on loopback
#     nameless     no host's name resolves
#     self-named   a host's own name resolves to 127.0.1.1, as Debian sets it up
#     interfaces   interface names differ; each host has an unconnected docker0; head and n1 also share "mgmt"
#   netns.sh exec DIR HOST COMMAND...
#   netns.sh cut DIR A [B]                silently drop all traffic between A and B, or between A and every other host
#   netns.sh kill DIR HOST                a power failure: its processes die, and peers get no FIN or RST
#   netns.sh heal DIR [A [B]]             undo that cut, or every cut, and let killed hosts be reached again
#   netns.sh stop DIR                     also kills whatever still runs inside these hosts
set -euo pipefail
[ $# -ge 2 ] || { sed -n '2,14s/^# \?//p' "$0" >&2; exit 2; }
verb=$1 dir=$(realpath -m "$2"); shift 2
PATH=$PATH:/usr/sbin
die() { echo "netns.sh: $*" >&2; exit 1; }

# A host lives as long as its holder, a sleeping process whose argv[0] is the path of its pid file.
holder() {
  local pid name
  { read -r pid <"$dir/$1.host" && read -r -d '' name <"/proc/$pid/cmdline"; } 2>/dev/null &&
    [ "$name" = "$dir/$1.host" ] && echo "$pid"
}
on() { local pid; pid=$(holder "$1") || die "no host $1 in $dir"; shift; nsenter -t "$pid" -n "$@"; }
addresses() { awk -v host="$1" '$1 == host { print $2 }' "$dir/addresses"; }
hosts() { awk '!seen[$1]++ { print $1 }' "$dir/addresses" 2>/dev/null || true; }
shaped() { [[ " $shapes " == *" $1 "* ]]; }

make_host() {
  { echo "127.0.0.1 localhost"; echo "::1 localhost"
    shaped nameless || awk -v own="$(! shaped self-named || echo "$1")" \
      '{ print ($1 == own ? "127.0.1.1" : $2), $1 }' "$dir/addresses"; } >"$dir/$1.names"
  # shellcheck disable=SC2016
  setsid unshare --net --uts --mount bash -ec \
    'hostname "$1"; mount --bind "$2/$1.names" /etc/hosts; echo $$ >"$2/$1.host"; exec -a "$2/$1.host" sleep infinity' \
    - "$1" "$dir" </dev/null >>"$dir/netns.log" 2>&1 &
  for _ in $(seq 3000); do holder "$1" >/dev/null && break; sleep 0.02; done
  on "$1" ip link set lo up
  ! shaped ipv6 || on "$1" ip address del 127.0.0.1/8 dev lo
  on "$1" nft 'add table inet cut; add set inet cut v4 { type ipv4_addr; }; add set inet cut v6 { type ipv6_addr; };
    add chain inet cut in { type filter hook input priority 0; };
    add rule inet cut in icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept;
    add rule inet cut in ip saddr @v4 drop; add rule inet cut in ip6 saddr @v6 drop'
}

bring_up() { # HOST INTERFACE ADDRESS
  if [[ $3 == *:* ]]; then on "$1" ip address add "$3/64" dev "$2" nodad; else on "$1" ip address add "$3/24" dev "$2"; fi
  on "$1" ip link set "$2" up
}

connect() {
  local link=eth0
  if shaped interfaces; then
    link=en$1
    on "$1" ip link add docker0 type veth peer name container
    on "$1" ip link set container up
    bring_up "$1" docker0 172.17.0.1
  fi
  if [ "$1" = head ]; then
    bridge=$link
    on head ip link add "$bridge" address 02:77:00:00:00:fe type bridge mcast_snooping 0
  else
    on head ip link add "to-$1" type veth peer name "$link" netns "$(holder "$1")"
    on head ip link set "to-$1" master "$bridge" up
  fi
  bring_up "$1" "$link" "$(addresses "$1")"
}

set_filter() { # cut|heal HOST PEER...
  local verb=$1 host=$2 name address set orders=""; shift 2
  while read -r name address; do
    [[ " $* " == *" $name "* ]] || continue
    if [[ $address == *:* ]]; then set=v6; else set=v4; fi
    orders+="add element inet cut $set { $address };"
    [ "$verb" = cut ] || orders+="delete element inet cut $set { $address };"  # Added first, since deleting a missing element fails.
  done <"$dir/addresses"
  on "$host" nft "$orders"
}

set_links() { # cut|heal HOST [PEER]
  local peer peers=()
  for peer in ${3:-$(hosts)}; do [ "$peer" = "$2" ] || peers+=("$peer"); done
  set_filter "$1" "$2" "${peers[@]}"
  for peer in "${peers[@]}"; do set_filter "$1" "$peer" "$2"; done
}

# Spares the holder, which identifies the namespace.
kill_processes() {
  local pid left process
  pid=$(holder "$1")
  for _ in $(seq 500); do
    left=()
    for process in /proc/[0-9]*; do
      if [ "$process" != "/proc/$pid" ] && [ "$process/ns/net" -ef "/proc/$pid/ns/net" ]; then left+=("${process#/proc/}"); fi
    done
    ((${#left[@]} > 0)) || return 0
    # Stopped first, so that none sees another die.
    kill -STOP "${left[@]}" 2>/dev/null || true
    kill -KILL "${left[@]}" 2>/dev/null || true
    sleep 0.02
  done
}

case $verb in
start)
  count=${1:-2} shapes=${*:2}
  [[ $count =~ ^[1-9][0-9]?$ ]] || die "N must be 1..99"
  for shape in $shapes; do [[ $shape =~ ^(ipv6|nameless|self-named|interfaces)$ ]] || die "unknown shape $shape"; done
  for host in $(hosts); do ! holder "$host" >/dev/null || die "already running in $dir"; done
  mkdir -p "$dir"
  if shaped ipv6; then network=fd77::; else network=10.77.0.; fi
  { echo "head ${network}254"; for i in $(seq "$count"); do echo "n$i $network$i"; done; } >"$dir/addresses"
  trap '"$0" stop "$dir"' EXIT
  for host in $(hosts); do make_host "$host"; connect "$host"; done
  if shaped interfaces; then
    on head ip link add mgmt type veth peer name bmc0 netns "$(holder n1)"
    bring_up head mgmt 10.11.0.254
    bring_up n1 bmc0 10.11.0.1
    printf '%s\n' "head 10.11.0.254" "n1 10.11.0.1" >>"$dir/addresses"
  fi
  trap - EXIT ;;
exec)
  pid=$(holder "${1:-}") || die "no host ${1:-} in $dir"; shift
  exec nsenter -t "$pid" -n -u -m --wdns="$PWD" -- "$@" ;;
cut) set_links cut "$@" ;;
kill) set_links cut "$1"; kill_processes "$1" ;;
heal)
  if (($# > 0)); then set_links heal "$@"; exit; fi
  for host in $(hosts); do on "$host" nft 'flush set inet cut v4; flush set inet cut v6'; done ;;
stop)
  for host in $(hosts); do
    pid=$(holder "$host") || continue
    kill_processes "$host"
    kill -KILL "$pid"; rm -f "$dir/$host.host"
  done ;;
*) die "unknown command $verb" ;;
esac
