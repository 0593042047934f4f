# SPDX-License-Identifier: GPL-2.0-or-later
"""What ethtool would add to the report of a made-up machine, for ten minutes of a sound job."""


def counter(rise):
    return {"value": rise, "rise": rise, "seconds": 600}


def over_time(rise, hour=None, spells=1):
    """A counter that keeps a day, in which nothing came before the last hour."""
    total = rise if hour is None else hour
    return {**counter(rise),
            "hour": {"rise": total, "seconds": 3600, "spells": spells},
            "day": {"rise": total, "seconds": 86400, "spells": spells}}


BUSY_LINK = {
    **{name: over_time(0) for name in ("link_losses", "wire_crc_errors", "wire_symbol_errors",
                                       "uncorrected_bits", "pause_storm_errors")},
    **{name: counter(10**7) for name in ("rdma_sent_mib", "rdma_received_mib", "port_xmit_mib",
                                         "port_rcv_mib", "lossless_sent_mib",
                                         "lossless_received_mib")},
    **{name: counter(256 * 10**7) for name in ("port_xmit_packets", "port_rcv_packets")},
    **{name: counter(3) for name in ("lossy_sent_mib", "lossy_received_mib", "packet_seq_err",
                                     "out_of_sequence", "local_ack_timeout_err")},
    **{name: counter(0) for name in ("lossless_discards", "pause_storm_warnings")},
    "corrected_bits": counter(2550000),
    "paused_us": counter(12 * 10**6), "pausing_us": counter(3 * 10**6),
    "np_cnp_sent": counter(10**6), "rp_cnp_handled": counter(10**6),
    "module_kind": "optical", "module_vendor": "Lab Optics", "module_part": "LAB-400G-SR4",
    "module_serial": "CABLE1",
    "module_temperature": 54500, "module_heat_warning": 70000, "module_heat_alarm": 80000,
    "module_rx_power": [15000] * 4, "module_rx_limits": [39811, 912, 31623, 1820],
    "module_tx_power": [12000] * 4, "module_tx_limits": [35481, 1000, 28184, 2512],
}


def busy_report(report):
    for rail in report.rails:
        report.nic(rail).update(BUSY_LINK)
    return report
