# SPDX-License-Identifier: GPL-2.0-or-later
"""gpu.xid: which Xids fail a node, how they end, and those that come back."""
import pytest

from machines import shapes

from .kernel_log import DAY, DRIVER_LOADED, LoggingNode, link_error, recovery, xid
from .report import fail, warn
from .slurm_node import SlurmNode

OF_JOBS = [8, 11, 13, 25, 31, 32, 39, 40, 41, 60, 68, 69, 70, 71, 72, 75, 76, 77, 80,
           *range(82, 87), 88, 89, *range(96, 106), *range(126, 136), 139]
NOTICES = [14, 37, 38, 43, 44, 45, 66, 67, 93, 106, 107, 121, 137, 141, 152, 153, 157, 160, 161,
           *range(162, 177)]
REMEDIES = {**dict.fromkeys([46, 48, 62, 95, 110, 119, 120, 140, 143], "needs a reset"),
            79: "needs a reboot", 54: "needs a replacement", 64: "needs a replacement"}
DOUBTFUL = [63, 74, 92, 94, 109, 136, 151, 155, 156, 158]


@pytest.fixture
def node(railhead):
    return LoggingNode(railhead)


def in_fours(codes):
    codes = list(codes)
    return [codes[first:first + 4] for first in range(0, len(codes), 4)]


def test_xids_of_jobs_notices_and_nonfatal_link_errors_pass(node):
    codes = OF_JOBS + NOTICES
    report = node.check(*(xid(node.gpus[n % 4], code) for n, code in enumerate(codes)),
                        xid(node.gpu, 45, "channel 0x00000010 caused by previous Xid 79"),
                        link_error(node.gpu, "Nonfatal"))
    assert report.verdict == "ready"
    assert {event["code"] for gpu in node.gpus
            for event in report.function(gpu)["kernel_events"]} == {*codes, 149}


@pytest.mark.parametrize("codes", in_fours(REMEDIES), ids=str)
def test_serious_xid_fails_and_names_its_remedy(node, codes):
    report = node.check(*map(xid, node.gpus, codes))
    assert report.problems == [fail("gpu.xid", gpu) for gpu in node.gpus]
    for index, (gpu, code) in enumerate(zip(node.gpus, codes)):
        words = report.words("gpu.xid", gpu)
        assert f"GPU{index} ({gpu.address}, slot " in words
        assert f"Xid {code} " in words and REMEDIES[code] in words


@pytest.mark.parametrize("codes", in_fours(DOUBTFUL), ids=str)
def test_doubtful_xid_warns_for_a_day(node, codes):
    assert node.check(*map(xid, node.gpus, codes)).problems == [
        warn("gpu.xid", gpu) for gpu in node.gpus[:len(codes)]]
    assert node.check(after=DAY).problems == []


def test_every_form_of_line_is_understood(railhead):
    node = LoggingNode(railhead, shapes.hgx_h100)
    gpus = node.gpus
    switches = [one for one in node.machine.functions if one.part.pci_class >> 8 == 0x0680]
    report = node.check(
        f"NVRM: Xid (PCI:{gpus[0].address[:-2]} GPU-I:01 GPU-CI:00): 95, pid='<unknown>', x",
        f"NVRM: Xid ({gpus[1].address[:-2].upper()}): 48, DBE",
        f"NVRM: GPU {gpus[2].address}: GPU has fallen off the bus.",
        f"NVRM: The NVIDIA GPU {gpus[3].address}\\x0aNVRM: (PCI ID: 10de:2330) installed in this "
        "system has\\x0aNVRM: fallen off the bus and is not responding to commands.",
        link_error(gpus[4], "Fatal", "pid=7, name=Nonfatal, "),
        recovery(gpus[5], 4),
        recovery(gpus[6], 3),
        f"NVRM: GPU {gpus[7].address}: RmInitAdapter failed! (0x22:0x56:762)",
        f"nvidia-nvswitch0: SXid (PCI:{switches[0].address}): 20034, Fatal, Link 30 LTSSM Fault Up",
        f"nvidia-nvswitch1: SXid (PCI:{switches[1].address}): 12028, Non-fatal, Link 32 egress",
        f"nvidia-nvswitch1: SXid (PCI:{switches[1].address}): 12028, Severity 1 Engine instance 3")
    assert report.problems == sorted([fail("gpu.xid", gpu) for gpu in gpus[:6]] +
                                     [warn("gpu.xid", one) for one in [*gpus[6:], switches[0]]])


def test_text_that_a_job_chose_neither_fails_nor_clears(node):
    gpu = node.gpus[0]
    node.log(xid(node.gpu, 119), xid(gpu, 13, "pid=7, name=): 79, , Graphics Exception"),
             link_error(gpu, "Nonfatal", "pid=7, name=a Fatal XC0 i0, "),
             xid(gpu, 145, "pid=7, name= Fatal XC Link , another form"),
             xid(gpu, 31, f"pid=7, name=\\x0a{xid(gpu, 79)}"),
             "NVRM: loading [7]: segfault at 0 ip 0 sp 0 error 4 in NVRM: loading NVIDIA UNIX x")
    node.log(xid(gpu, 79), DRIVER_LOADED, priority=12)
    assert node.check().problems == [fail("gpu.xid", node.gpu)]


@pytest.mark.parametrize("mend", [
    LoggingNode.reboot, lambda node: node.log(DRIVER_LOADED),
    lambda node: node.log(recovery(node.gpu, 0)), lambda node: node.clear("GPU1")],
    ids=["reboot", "reload", "drivers-word", "clear"])
def test_xid_stays_until_it_is_mended_and_can_come_again(node, mend):
    node.log(xid(node.gpu, 119), recovery(node.gpu, 1), recovery(node.gpus[0], 0))
    assert node.check(after=30 * DAY).problems == [fail("gpu.xid", node.gpu)]
    mend(node)
    assert node.check().problems == []
    assert node.check(xid(node.gpu, 119)).problems == [fail("gpu.xid", node.gpu)]


def test_reboot_that_all_gpus_ask_for_is_one_finding(node):
    asked = [recovery(gpu, 2) for gpu in node.gpus]
    assert node.check(*asked).problems == [fail("gpu.xid", node.gpus[0])]
    report = node.check(xid(node.gpu, 119))
    assert report.problems == [fail("gpu.xid", node.gpu)]
    assert "needs a reboot" in report.words("gpu.xid", node.gpu)
    node.gpu.dead = True
    assert node.check(xid(node.gpu, 79)).problems == [fail("gpu.alive", node.gpu)]


def test_drivers_recovery_action_decides_where_it_is_offered(railhead, node):
    report = node.check(xid(node.gpu, 48))
    report.function(node.gpu).update(recovery_action=0, gpu_serial="1654922001234")
    assert railhead.check(report).statuses("gpu.xid") == {"pass"}
    report.function(node.gpu)["recovery_action"] = 1
    finding = railhead.check(report).finding("gpu.xid", node.gpu)
    assert finding["status"] != "fail"
    assert "serial 1654922001234) logged Xid 48" in finding["message"]


def test_warning_only_explains_that_of_another_check(node):
    node.gpu.driver = "vfio-pci"
    report = node.check(xid(node.gpu, 63))
    assert report.problems == [warn("gpu.alive", node.gpu)]
    assert "Xid 63" in report.words("gpu.xid", node.gpu)


def test_warning_of_another_check_hides_no_xid_that_the_policy_makes_fail(node):
    node.policy = 'checks = { fail = [ "gpu.xid" ]; };'
    node.gpu.driver = "vfio-pci"
    assert node.check(xid(node.gpu, 63)).problems == sorted(
        [warn("gpu.alive", node.gpu), fail("gpu.xid", node.gpu)])


def test_old_driver_hides_no_call_for_a_reboot(node):
    node.policy = 'gpus = { driver = "999.1"; };'
    assert node.check(*(recovery(gpu, 2) for gpu in node.gpus)).problems == sorted(
        [fail("gpu.driver"), fail("gpu.xid", node.gpus[0])])


def test_policy_moves_any_number(railhead, node):
    node.policy = "xids = { fail = [ 31 ]; warn = [ 119 ]; ignore = [ 79, 94 ]; };"
    assert node.check(*map(xid, node.gpus, [31, 119, 79, 94])).problems == [
        fail("gpu.xid", node.gpus[0]), warn("gpu.xid", node.gpus[1])]
    assert "only one of" in railhead.refusal(
        "validate", railhead.file("xids = { fail = [ 31 ]; ignore = [ 13, 31 ]; };"))


def fail_and_reboot(node, boots):
    for _ in range(boots):
        report = node.check(xid(node.gpu, 79), xid(node.gpus[0], 31), recovery(node.gpus[2], 2))
        node.reboot()
    return report


def test_xid_that_comes_back_after_two_reboots_is_held_until_cleared(node):
    assert "needs a reboot" in fail_and_reboot(node, 2).words("gpu.xid", node.gpu)
    assert node.check().problems == []
    assert "is held" in fail_and_reboot(node, 1).words("gpu.xid", node.gpu)
    report = node.check(after=30 * DAY)
    assert report.problems == [fail("gpu.xid", node.gpu)]
    assert "in 3 boots" in report.words("gpu.xid", node.gpu)
    assert "needs a replacement" in report.words("gpu.xid", node.gpu)
    node.log(xid(node.gpu, 79))
    node.clear(node.gpu.address)
    assert node.check().problems == []
    node.reboot()
    assert node.check().function(node.gpu)["xid_history"] == []


def test_a_quiet_week_starts_the_count_again(node):
    fail_and_reboot(node, 2)
    node.check(after=7 * DAY)
    fail_and_reboot(node, 1)
    assert node.check().problems == []


def test_damaged_history_warns_until_the_node_is_cleared(node):
    node.state.mkdir()
    (node.state / "xids.json").write_text("{")
    assert node.check().problems == [warn("gpu.xid")]
    node.clear()
    assert node.check().problems == []


def test_prolog_drains_for_an_xid_and_the_node_resumes_after_a_reboot(railhead):
    node = SlurmNode(railhead)
    node.machine.files["dev/kmsg"] = f"4,0,1,-;{xid(node.machine.gpus[2], 79)}"
    [update] = node.run("slurm-prolog")
    assert "GPU2 gpu.xid" in update and "Xid 79" in update
    node.slurm_says("IDLE+DRAIN", update.partition(" Reason=")[2])
    node.reboot()
    node.machine.files["dev/kmsg"] = "6,0,1,-;Linux version 6.8"
    assert node.recover() == "UNDRAIN"


def test_crash_of_a_job_cannot_pass_for_a_drivers_line(node):
    """The kernel's line starts with the job's name, of 15 characters, and ends with its file's."""
    def crash(name, file):
        assert len(name) <= 15
        return f"{name}[7]: segfault at 0 ip 401000 sp 7ffc0 error 4 in {file}[401000+1000]"

    first, second = (gpu.address[5:7].lstrip("0") for gpu in node.gpus[:2])
    report = node.check(xid(node.gpu, 119), crash(f"NVRM: Xid ({first}:0", "): 79, "),
                        crash(f"pci {second}:0.0: [", "] type 00 class "))
    assert report.problems == [fail("gpu.xid", node.gpu)]
