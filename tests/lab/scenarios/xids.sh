# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# Xids through the real /dev/kmsg. A full ring slows later checks, so this has a guest to itself.

case_fatal_xid_in_a_flood() {
	local failure='troubles | map([.check, .subject, .status]) == [["gpu.xid", "0000:23:00.0", "fail"]]'
	power_on rails=2
	policy
	echo "NVRM: Xid (PCI:${GPUS[0]%.0}): 79, written by a program" >/dev/kmsg
	log_xid "${GPUS[1]}" '48, pid=7, name=python, An uncorrectable double bit error'
	log_xid "${GPUS[1]}" '45, pid=7, name=python, Ch 00000010' 20000
	rh 1 check
	expect "$failure" 'troubles | each(says("Xid 48 .*needs a reset"))' \
		'[.facts.functions[].kernel_events[]? | select(.over | not) | [.code, .count]] ==
			[[48, 1], [45, 20000]]'

	# The ring turns over, and an ordinary user may not read it.
	log_xid "${GPUS[0]}" '31, pid=7, name=python, Ch 00000010' 140000
	rh 1 check
	expect "$failure" '.facts.host.kernel_records_missed > 0'
	as_user rh 1 check --only gpu.xid
	expect "$failure" '.facts.host.kernel_records_missed | has("unreadable")'

	log_xid "${GPUS[1]}" '154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)'
	rh 0 check
	expect 'troubles == []'
}
