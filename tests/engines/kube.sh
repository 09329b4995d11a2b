#!/bin/bash
# A real Kubernetes API server (TLS, tokens, RBAC) and its Job, EndpointSlice and garbage controllers, on loopback or $LISTEN_ADDRESS.
# There is no kubelet or scheduler: a test sets a pod's nodeName (n1..n4) and writes its status itself.
# Needs what etcd.sh needs, openssl, jq, and kube-apiserver and kube-controller-manager on PATH.
#   kube.sh start DIR [APISERVER FLAGS...]   writes DIR/env, DIR/kubeconfig and DIR/serviceaccount/{token,ca.crt,namespace}
#   kube.sh api DIR METHOD PATH [JSON]       one request as administrator (PATCH is a merge patch)
#   kube.sh stop DIR                         a restart keeps the port, the keys and the objects
set -euo pipefail
[ $# -ge 2 ] || { sed -n '2,7s/^# \?//p' "$0" >&2; exit 2; }
verb=$1 dir=$(realpath -m "$2"); shift 2
address=${LISTEN_ADDRESS:-127.0.0.1}
host=$address loopback=127.0.0.1 services=10.96.0.0/24
[[ $address != *:* ]] || host="[$address]" loopback=::1 services=fd96::/112
etcd=$(dirname "$(realpath "$0")")/etcd.sh
running() { pid=$(cat "$dir/$1.pid" 2>/dev/null) && grep -qszF "=$dir/" "/proc/$pid/cmdline"; }
free_port() { local p; while p=$((20000 + RANDOM % 10000)); [ -n "$(ss -Htan "sport = :$p")" ]; do :; done; echo $p; }
daemon() { setsid "$@" </dev/null >>"$dir/$1.log" 2>&1 & echo $! >"$dir/$1.pid"; }
api() {
  local type=json; [ "$1" != PATCH ] || type=merge-patch+json
  curl -sSN --fail-with-body --noproxy '*' --cacert "$dir/ca.crt" -H "Authorization: Bearer $(cat "$dir/admin.token")" \
    -H "Content-Type: application/$type" -X "$1" "https://$host:$(cat "$dir/port")$2" ${3:+-d "$3"}
}
await() {
  until api GET "$1" >/dev/null 2>&1; do
    if ! kill -0 $! 2>/dev/null || ((SECONDS > 180)); then echo "kube.sh: $1 never answered" >&2; exit 1; fi
    sleep 0.1
  done
}

case $verb in
start)
  ! running kube-apiserver || { echo "kube.sh: already running in $dir" >&2; exit 1; }
  umask 077; mkdir -p "$dir/serviceaccount"; cd "$dir"
  self=$(dirname "$etcd")/kube.sh
  trap 'tail -n 5 "$dir"/*.log >&2 || true; "$self" stop "$dir"' EXIT
  # Debian's etcd cannot be asked for watch progress; without periodic reports, some API watches fail with 504.
  LISTEN_ADDRESS=$loopback "$etcd" start "$dir/etcd" --experimental-watch-progress-notify-interval=500ms
  if [ ! -s port ]; then
    new=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30)
    "${new[@]}" -subj /CN=test-ca -keyout ca.key -out ca.crt 2>>openssl.log
    "${new[@]}" -subj /CN=apiserver -keyout server.key -out server.crt -CA ca.crt -CAkey ca.key \
      -addext subjectAltName=IP:"$address" -addext basicConstraints=CA:FALSE 2>>openssl.log
    openssl ecparam -name prime256v1 -genkey -noout -out signing.key
    openssl rand -hex 16 >admin.token
    echo "$(cat admin.token),admin,admin,system:masters" >tokens.csv
    free_port >port
  fi
  port=$(cat port)
  printf '%s\n' "KUBERNETES_SERVICE_HOST=$address" "KUBERNETES_SERVICE_PORT=$port" >"$dir/env"
  jq -n --arg url "https://$host:$port" --arg ca "$dir/ca.crt" --arg token "$(cat admin.token)" '{
    apiVersion: "v1", kind: "Config", "current-context": "test", users: [{name: "admin", user: {token: $token}}],
    clusters: [{name: "test", cluster: {server: $url, "certificate-authority": $ca}}],
    contexts: [{name: "test", context: {cluster: "test", user: "admin"}}]}' >kubeconfig
  daemon kube-apiserver --etcd-servers="$(cut -d= -f2 etcd/env)" --bind-address="$address" --secure-port="$port" \
    --advertise-address="$address" --endpoint-reconciler-type=none --service-cluster-ip-range="$services" \
    --tls-cert-file="$dir/server.crt" --tls-private-key-file="$dir/server.key" \
    --token-auth-file="$dir/tokens.csv" --authorization-mode=RBAC --service-account-issuer=https://kubernetes.default.svc \
    --service-account-key-file="$dir/signing.key" --service-account-signing-key-file="$dir/signing.key" "$@"
  await /readyz
  daemon kube-controller-manager --kubeconfig="$dir/kubeconfig" --secure-port=0 --leader-elect=false \
    --controllers=job,endpointslice,serviceaccount,garbagecollector
  await /api/v1/namespaces/default/serviceaccounts/default
  # What a pod would hold: a token of the account "default", here allowed to read pods and slices in its own namespace.
  rbac=/apis/rbac.authorization.k8s.io/v1/namespaces/default
  if ! api GET $rbac/roles/discover >/dev/null 2>&1; then
    api POST $rbac/roles '{"metadata":{"name":"discover"},"rules":[{"apiGroups":["","discovery.k8s.io"],
      "resources":["pods","endpointslices"],"verbs":["get","list","watch"]},
      {"apiGroups":["coordination.k8s.io"],"resources":["leases"],"verbs":["get","watch","create","update"]}]}' >/dev/null
    api POST $rbac/rolebindings '{"metadata":{"name":"discover"},"roleRef":{"kind":"Role","name":"discover"},
      "subjects":[{"kind":"ServiceAccount","name":"default","namespace":"default"}]}' >/dev/null
    for n in 1 2 3 4; do api POST /api/v1/nodes '{"metadata":{"name":"n'$n'"}}' >/dev/null; done
  fi
  api POST /api/v1/namespaces/default/serviceaccounts/default/token '{"spec":{"expirationSeconds":86400}}' |
    jq -j .status.token >serviceaccount/token
  cp ca.crt serviceaccount/; printf default >serviceaccount/namespace
  trap - EXIT ;;
api) api "$@" ;;
stop)
  for name in kube-controller-manager kube-apiserver; do   # all state is in etcd, so there is nothing to wait for
    while running $name; do kill -KILL "$pid" 2>/dev/null || true; sleep 0.05; done
    rm -f "$dir/$name.pid"
  done
  "$etcd" stop "$dir/etcd" ;;
*) echo "kube.sh: unknown command $verb" >&2; exit 2 ;;
esac
