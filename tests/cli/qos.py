# SPDX-License-Identifier: GPL-2.0-or-later
"""QoS lives in netlink, where no tree shows it. Tests write it into a report's facts instead."""

LOSSLESS = 'roce = { mode = "lossless"; };'


def mask(*priorities):
    return f"0x{sum(1 << priority for priority in priorities):04x}"


def dscp_map(changed=None):
    """Firmware's own map, with some DSCP values moved to other priorities."""
    return [1 << (changed or {}).get(dscp, dscp >> 3) for dscp in range(64)]


def ets(shares, strict=6):
    """A traffic class for each priority with a share, a strict one, and class 0 for the rest."""
    return {"priority_tc": [n if n in shares or n == strict else 0 for n in range(8)],
            "tc_algorithm": [2 if n in shares else 0 for n in range(8)],
            "tc_share": [shares.get(n, 0) for n in range(8)]}


def buffers(*sizes):
    return [*sizes, *[0] * (8 - len(sizes))]


def limits(by_class):
    return [by_class.get(n, 0) for n in range(8)]


def planned(report, subject):
    return {change["setting"]: change for change in report.json["changes"]
            if change["subject"] == subject}


FACTORY = {
    "dcbx": "0x000c", "dscp_map": [0] * 64, "pfc": mask(),
    "priority_tc": [1, 0, 2, 3, 4, 5, 6, 7], "tc_algorithm": [255] * 8, "tc_share": [0] * 8,
    "ecn_interface": "ofed", "ecn_np": mask(), "ecn_rp": mask(), "cnp_dscp": 0, "cnp_priority": 0,
    "rdma_cm_tos": 0, "traffic_class": -1, "queue_pairs": 0, "pause": "0x0003",
    "tc_max_rate": [0] * 8, "priority_buffer": [1] * 8, "buffer_sizes": buffers(0, 262144),
    "buffer_room": 1048576, "cable_length": 7,
}
TUNED = {
    **FACTORY, **ets({0: 50, 3: 50}), "dcbx": "0x000d", "dscp_map": dscp_map(), "pfc": mask(3),
    "ecn_np": mask(*range(8)), "ecn_rp": mask(*range(8)), "cnp_dscp": 48, "cnp_priority": 6,
    "rdma_cm_tos": 106, "traffic_class": 106, "pause": "0x0000",
    "priority_buffer": [0, 0, 0, 1, 0, 0, 0, 0], "buffer_sizes": buffers(19968, 262144),
}


def with_qos(report, settings, nccl_tc=106, **changed):
    """Give every rail of the report these settings."""
    for rail in report.rails:
        report.nic(rail).update(settings, **changed)
    report.host.update(nccl_tc=nccl_tc, configfs=True)
    return report
