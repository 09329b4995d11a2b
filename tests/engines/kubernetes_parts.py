"""An API client for tests, and a stand-in for the one part of Kubernetes that does not run here: the kubelet."""

import http.client
import json
import re
import shutil
import ssl
from pathlib import Path

from harness import PATIENCE, SOURCE_DIR, until

GROUPS = {
    "endpointslices": "apis/discovery.k8s.io/v1",
    "jobs": "apis/batch/v1",
    "leases": "apis/coordination.k8s.io/v1",
    "rolebindings": "apis/rbac.authorization.k8s.io/v1",
    "roles": "apis/rbac.authorization.k8s.io/v1",
}
IN_A_POD = """
    account=/var/run/secrets/kubernetes.io/serviceaccount
    mount -t tmpfs none /var/run && mkdir -p $account && cp "$0"/* $account && hostname "$HOSTNAME" && exec "$@"
"""


class Api:
    """One namespace, as the administrator or as the holder of a token."""

    def __init__(self, server, namespace="default", token=None):
        self.server = server
        self.namespace = namespace
        self._token = token or (server.folder / "admin.token").read_text().strip()
        self._tls = ssl.create_default_context(cafile=server.folder / "ca.crt")
        self._connection = self.connect()  # It opens on first use.

    def connect(self):
        where = self.server.environment
        host, port = where["KUBERNETES_SERVICE_HOST"], int(where["KUBERNETES_SERVICE_PORT"])
        return http.client.HTTPSConnection(host, port, context=self._tls, timeout=PATIENCE)

    def call(self, method, path, body=None):
        """`path` is like `pods/NAME/status`. A `body` that is text is YAML."""
        group = GROUPS.get(re.match(r"\w+", path)[0], "api/v1")
        path = f"/{group}/namespaces/{self.namespace}/{path}"
        kind = "yaml" if isinstance(body, str) else "merge-patch+json" if method == "PATCH" else "json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": f"application/{kind}"}
        text = json.dumps(body) if isinstance(body, dict) else body
        if self.server.host:
            return self._call_on_host(method, path, text, headers)
        self._connection.request(method, path, text, headers)
        return json.load(self._connection.getresponse())

    def close(self):
        self._connection.close()

    def must(self, method, path, body=None):
        reply = self.call(method, path, body)
        if reply.get("status") == "Failure":
            raise AssertionError(f"{method} {path}: {reply['message']}")
        return reply

    def set_running(self, pod, *addresses):
        status = {"phase": "Running", "podIP": addresses[0], "podIPs": [{"ip": each} for each in addresses]}
        self.must("PATCH", f"pods/{pod}/status", {"status": status})

    def _call_on_host(self, method, path, text, headers):
        host = self.server.host
        url = f"https://[{host.address}]" if ":" in host.address else f"https://{host.address}"
        url += f":{self.server.environment['KUBERNETES_SERVICE_PORT']}{path}"
        flags = [f"-H{name}: {value}" for name, value in headers.items()] + (["--data-binary", text] if text else [])
        trust = ["--noproxy", "*", "--cacert", self.server.folder / "ca.crt"]
        return json.loads(host.output_of("curl", "-sSg", *trust, "-X", method, *flags, url))


class ExampleJob:
    """examples/kubernetes/job.yaml, in a namespace of its own. The real controllers make its pods and slices."""

    def __init__(self, test, server):
        self._test = test
        self.graph = test.graph  # Made now, where the manifest looks for it.
        namespace = "test" + re.sub(r"[^a-z0-9]", "", test.folder.name)
        server.api("POST", "/api/v1/namespaces", {"metadata": {"name": namespace}})
        self.api = Api(server, namespace)
        for document in (SOURCE_DIR / "examples/kubernetes/job.yaml").read_text().split("---\n"):
            kind = re.search(r"^kind: (\w+)", document, re.MULTILINE)[1]
            self.api.must("POST", f"{kind.lower()}s?fieldValidation=Strict", document)

    def schedule(self, index, host):
        """Waits for a new pod of that index, and puts it on a host."""
        query = f"labelSelector=batch.kubernetes.io/job-completion-index%3D{index}&fieldSelector=spec.nodeName%3D"
        pod, *_ = until(lambda: self.api.must("GET", f"pods?{query}")["items"], f"a pod of index {index}")
        name = pod["metadata"]["name"]
        self.api.must("POST", f"pods/{name}/binding", {"metadata": {"name": name}, "target": {"name": host.name}})
        return Pod(self._test, self.api, pod, host)


class Pod:
    def __init__(self, test, api, pod, host):
        self.name = pod["metadata"]["name"]
        self.host = host
        self._test, self._api, self._spec = test, api, pod["spec"]

        request = {"spec": {"boundObjectRef": {"kind": "Pod", "name": self.name}}}
        issued = api.must("POST", f"serviceaccounts/{self._spec['serviceAccountName']}/token", request)
        self.token = issued["status"]["token"]
        self._account = test.folder / self.name
        self._account.mkdir()
        (self._account / "token").write_text(self.token)
        (self._account / "namespace").write_text(api.namespace)
        shutil.copy(api.server.folder / "ca.crt", self._account)

    def execute(self, *command, env=None):
        """As in a container, the command is process 1, and has the pod's host name and service account."""
        environment = {**self._api.server.environment, "HOSTNAME": self._spec["hostname"], **(env or {})}
        enter = ["unshare", "--uts", "--pid", "--mount-proc", "--kill-child", "sh", "-c", IN_A_POD, self._account]
        return self._test.launch(*enter, *command, on=self.host, env=environment)

    def start(self, *more_flags):
        """Runs the manifest's command, with the test's folder for every volume. Then marks the pod as running."""
        [container] = self._spec["containers"]

        def mounted(text):
            return re.sub(
                "|".join(each["mountPath"] for each in container["volumeMounts"]), str(self._test.folder), text
            )

        command = map(mounted, container["command"] + container["args"])
        env = {each["name"]: mounted(each["value"]) for each in container["env"] if "value" in each}
        self.run = self.execute(*command, *more_flags, env=env)
        self._api.set_running(self.name, self.host.address)
        return self.run

    def outer_pid(self, inner):
        """The PID, outside the container, of the process that has PID `inner` inside it."""
        for each in self.host.processes():
            if re.search(rf"NSpid:.*\t{each.pid}\t{inner}\n", Path(f"/proc/{each.pid}/status").read_text()):
                return each.pid
        raise AssertionError(f"{self.name} has no process {inner}")
