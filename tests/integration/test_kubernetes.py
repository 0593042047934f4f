# SPDX-License-Identifier: GPL-2.0-or-later
"""railhead's labels and the examples, against a real control plane.

There is no kubelet, so pods are placed and never run. `discover` stands in for NFD.
"""
import json
import os
import shutil
from datetime import timedelta

import pytest
import yaml

from cli.kubernetes_node import PREFIX, KubernetesNode, expiry_of, labels_in
from cli.test_container_drivers import CONTAINER, unload_driver
from control_plane import ControlPlane, wait_for
from harness import REPOSITORY, documented, from_conda_forge, run
from machines import shapes

EXAMPLES = REPOSITORY / "packaging" / "kubernetes"
USUAL_FILE = "etc/kubernetes/node-feature-discovery/features.d/railhead"
A_GPU = {"vendor": "10de", "class": "0302"}


def example(name):
    return yaml.safe_load((EXAMPLES / name).read_text())


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if os.geteuid() != 0:
        pytest.skip("needs root, for a network namespace")
    folder = tmp_path_factory.mktemp("kubernetes")
    programs = from_conda_forge(folder / "env", "kubernetes-server", "kubernetes-client", "etcd")
    cluster = ControlPlane(programs / "bin", folder)
    try:
        cluster.start()
        cluster.create({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1"},
                        "status": {"allocatable": {"cpu": "8", "memory": "8Gi", "pods": "99"}}})
        yield cluster
    finally:
        cluster.stop()
        shutil.rmtree(programs)


def matches(expressions, values):
    tests = {"In": lambda name, wanted: values.get(name) in wanted,
             "DoesNotExist": lambda name, _: name not in values}
    return all(tests[test["op"]](name, test.get("value")) for name, test in expressions.items())


def discover(cluster, node, now=None):
    """Gives the Node the file's labels and the rule's taints, and returns the taints."""
    labels = labels_in(node.file.read_text(), now)
    features = {"pci.device": A_GPU, "local.label": labels}
    taints = [taint for rule in example("nfd-rule.yaml")["spec"]["rules"]
              if all(matches(term["matchExpressions"], features[term["feature"]])
                     for term in rule["matchFeatures"]) for taint in rule["taints"]]
    cluster.kubectl("patch", "node", "n1", "--type", "json", "--patch", json.dumps([
        {"op": "add", "path": "/metadata/labels", "value": labels},
        {"op": "add", "path": "/spec/taints", "value": taints}]))
    assert cluster.get("node", "n1")["metadata"].get("labels", {}) == labels
    return taints


def template(name, **spec):
    return {"metadata": {"name": name, "labels": {"app": name}},
            "spec": {"containers": [{"name": name, "image": "none"}], **spec}}


def start_pod(cluster, name, **spec):
    cluster.create({"apiVersion": "v1", "kind": "Pod", **template(name, **spec)})


def start_daemon_set(cluster, name, **spec):
    cluster.create({"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": name},
                    "spec": {"selector": {"matchLabels": {"app": name}},
                             "template": template(name, **spec)}})


def await_placement(cluster, name):
    wait_for(lambda: [pod for pod in cluster.get("pods", "-l", f"app={name}")["items"]
                      if pod["spec"].get("nodeName") == "n1"], f"a place for {name}")


def refusal_of(cluster, name):
    """The scheduler's own words, so that a pod it has yet to look at does not pass."""
    condition, = wait_for(lambda: cluster.get("pod", name)["status"].get("conditions"),
                          f"a decision on {name}")
    assert (condition["type"], condition["status"]) == ("PodScheduled", "False")
    return condition["message"]


def test_jobs_wait_for_the_node_and_drivers_do_not(cluster, railhead):
    node = KubernetesNode(railhead)
    node.set_policy(CONTAINER)
    unload_driver(node.machine)
    assert node.check() == {"verdict": "not-ready", "check": "gpu.alive"}
    assert discover(cluster, node)

    start_pod(cluster, "job")
    assert "untolerated taint" in refusal_of(cluster, "job")
    values = example("gpu-operator-values.yaml")
    nfd = values["node-feature-discovery"]
    for name, part in {"gpu-driver": values["daemonsets"], "operator": values["operator"],
                       "nfd-worker": nfd["worker"], "nfd-master": nfd["master"],
                       "ofed": example("network-operator-patch.yaml")["spec"]}.items():
        start_daemon_set(cluster, name, tolerations=part["tolerations"])
        await_placement(cluster, name)
    start_daemon_set(cluster, "node-problem-detector")
    cluster.kubectl("patch", "daemonset", "node-problem-detector", "--patch-file",
                    EXAMPLES / "npd-patch.yaml")
    await_placement(cluster, "node-problem-detector")
    assert refusal_of(cluster, "job")

    node.machine = shapes.pcie_cards()
    node.check(after=600)
    assert not discover(cluster, node)
    await_placement(cluster, "job")

    assert discover(cluster, node, expiry_of(node.file.read_text()) + timedelta(seconds=1))
    start_pod(cluster, "late")
    assert "untolerated taint" in refusal_of(cluster, "late")
    assert cluster.get("pod", "job")["spec"]["nodeName"] == "n1"


def test_job_can_select_on_the_label_without_any_taint(cluster, railhead):
    node = KubernetesNode(railhead)
    node.check()
    node.set_policy('rails = { firmware = "99.1"; };')
    assert node.check()["excuse"] == "new-policy"
    discover(cluster, node)
    spec = yaml.safe_load(documented("kubernetes.md", "Without a taint", "yaml")[0])["spec"]
    start_pod(cluster, "choosy", **spec)
    await_placement(cluster, "choosy")
    cluster.kubectl("label", "node", "n1", f"{PREFIX}ready-")
    start_pod(cluster, "choosy-too", **spec)
    assert "selector" in refusal_of(cluster, "choosy-too")


def test_every_check_can_be_a_label(cluster, railhead):
    names = [line.split()[0] for line in railhead.output("explain").splitlines()
             if "." in line.partition(" ")[0]]
    assert "host.fabric_manager" in names
    cluster.kubectl("label", "--dry-run=server", "node", "n1",
                    *(f"{PREFIX}check{index}={name}" for index, name in enumerate(names)))


def test_detectors_rule_runs_a_command_that_answers(railhead):
    config = json.loads((EXAMPLES / "npd-plugin.json").read_text())
    rule, = config["rules"]
    assert rule["condition"] == config["conditions"][0]["type"] == example(
        "readiness-rule.yaml")["spec"]["conditions"][0]["type"]
    node = KubernetesNode(railhead)
    assert node.run(*rule["args"][2:]).status == 2
    node.check()
    assert node.run(*rule["args"][2:]).status == 0


def test_boot_removes_the_last_boots_labels(tmp_path):
    file = tmp_path / USUAL_FILE
    file.parent.mkdir(parents=True)
    file.touch()
    remove = ["systemd-tmpfiles", f"--root={tmp_path}", "--remove",
              REPOSITORY / "packaging/tmpfiles/railhead.conf"]
    run(*remove)
    assert file.exists()
    run(*remove, "--boot")
    assert not file.exists()
