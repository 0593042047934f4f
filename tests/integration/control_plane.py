# SPDX-License-Identifier: GPL-2.0-or-later
"""A real etcd, API server, scheduler and controller manager, in a network namespace of its own."""
import json
import subprocess
import time

from harness import run

START_SECONDS = 120
SERVER = "https://127.0.0.1:16443"
ETCD = "http://127.0.0.1:23790"


def wait_for(condition, what):
    deadline = time.monotonic() + START_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return result


class ControlPlane:
    def __init__(self, programs, folder):
        self.programs, self.folder, self.processes = programs, folder, []
        self.config = folder / "kubeconfig"
        # The namespace has only its loopback, and lasts as long as this process's input.
        self.holder = subprocess.Popen(
            ["unshare", "--net", "sh", "-ec", "ip link set lo up; echo up; exec cat"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert self.holder.stdout.readline() == "up\n"
        self.enter = ["nsenter", f"--net=/proc/{self.holder.pid}/ns/net"]

    def spawn(self, name, *arguments):
        with open(self.folder / f"{name}.log", "w") as log:
            self.processes.append(subprocess.Popen(
                [*self.enter, "setpriv", "--pdeathsig", "KILL", self.programs / name, *arguments],
                cwd=self.folder, env={"PATH": "/usr/bin:/bin"}, stdout=log, stderr=log))

    def start(self):
        run("openssl", "genrsa", "-out", self.folder / "key", "2048")
        (self.folder / "tokens").write_text("test-token,admin,1,system:masters\n")
        self.config.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {
                "server": SERVER, "certificate-authority": "certs/apiserver.crt"}}],
            "users": [{"name": "test", "user": {"token": "test-token"}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}))
        self.spawn("etcd", "--data-dir=etcd", f"--listen-client-urls={ETCD}",
                   f"--advertise-client-urls={ETCD}", "--listen-peer-urls=http://127.0.0.1:23800")
        self.spawn("kube-apiserver", f"--etcd-servers={ETCD}", "--bind-address=127.0.0.1",
                   "--secure-port=16443", "--advertise-address=127.0.0.1", "--cert-dir=certs",
                   "--endpoint-reconciler-type=none", "--token-auth-file=tokens",
                   "--authorization-mode=RBAC", "--service-cluster-ip-range=10.0.0.0/24",
                   "--service-account-key-file=key", "--service-account-signing-key-file=key",
                   "--service-account-issuer=https://127.0.0.1",
                   "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition")
        wait_for(self.is_ready, "the API server")
        common = [f"--kubeconfig={self.config}", "--secure-port=0", "--leader-elect=false"]
        self.spawn("kube-scheduler", *common)
        self.spawn("kube-controller-manager", *common, "--controllers=daemonset")

    def stop(self):
        for process in self.processes:
            process.kill()
            process.wait()
        self.holder.communicate()

    def attempt(self, *arguments, stdin=""):
        return subprocess.run([*self.enter, self.programs / "kubectl", *map(str, arguments)],
                              env={"PATH": "/usr/bin:/bin", "HOME": str(self.folder),
                                   "KUBECONFIG": str(self.config)},
                              input=stdin, text=True, capture_output=True, timeout=START_SECONDS)

    def is_ready(self):
        for process in self.processes:
            assert process.poll() is None, f"a server has ended; see the logs in {self.folder}"
        return ((self.folder / "certs/apiserver.crt").exists()
                and self.attempt("get", "--raw", "/readyz").returncode == 0)

    def kubectl(self, *arguments, stdin=""):
        done = self.attempt(*arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def create(self, document):
        self.kubectl("create", "-f", "-", stdin=json.dumps(document))

    def get(self, *what):
        return json.loads(self.kubectl("get", *what, "-o", "json"))
