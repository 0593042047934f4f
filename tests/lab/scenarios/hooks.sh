# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# The Slurm hooks beside an apply that is stuck and a /var that is frozen, with a stand-in scontrol.

SLURM='slurm = { scontrol = "/tmp/scontrol"; };'

start_hooks() {
	power_on rails=2
	printf '%s\n' '#!/bin/sh' 'echo "$*" >>/tmp/calls' \
		'[ "$1" != show ] || printf "NodeName=lab\n State=IDLE\n"' >/tmp/scontrol
	chmod +x /tmp/scontrol
	policy "$SLURM"
}

# Through a pipe, as slurmd waits for its end too.
hook() { # STATUS NAME
	: >/tmp/calls
	run "$1" bash -o pipefail -c "railhead slurm-$2 2>&1 | cat"
	lacks "the output" "$(<"$OUT")" "did not end within"
}

expect_drain() { # CHECK
	matches "what scontrol got" "$(</tmp/calls)" "State=DRAIN Reason=railhead: .*$1"
}

train_narrow() {
	fault "${RAILS[1]}" CAP_EXP+12.w=0085
}

sleepers() {
	grep -ls '^[0-9]* (railhead) D' /proc/[0-9]*/stat | wc -l
}

case_stopped_apply() {
	start_hooks
	hook 0 health
	policy "$SLURM" 'roce = { };'
	pause_apply_at "${RAILS[0]}" PFCC.write
	hook 0 prolog
	file_is /tmp/calls ''
	train_narrow
	hook 1 prolog
	expect_drain pcie.link
	rh 1 status
	expect '.slurm.drained'
	resume_apply 1
}

case_apply_ends_the_grace_of_a_policy() {
	start_hooks
	hook 0 health
	policy "$SLURM" 'rails = { firmware = "99.1"; };'
	hook 0 prolog
	rh 1 apply
	hook 1 prolog
	expect_drain nic.firmware
	rm /etc/railhead/policy.conf
	hook 1 prolog
	run 2 railhead apply
	matches "the message" "$(<"$OUT.err")" 'has gone'
}

case_frozen_var() {
	local asleep
	start_hooks
	modprobe -a crc32c_generic loop ext4
	truncate -s 16M /tmp/disk
	mkfs.ext4 -q /tmp/disk
	mount -o loop /tmp/disk /var/lib/railhead
	policy 'prometheus = { folder = "/var/lib/railhead"; };' "$SLURM"
	hook 0 health
	trap 'fsfreeze -u /var/lib/railhead 2>/dev/null || true' EXIT
	fsfreeze -f /var/lib/railhead
	hook 0 prolog
	train_narrow
	hook 1 health
	expect_drain pcie.link
	asleep=$(sleepers)
	((asleep > 0)) || fail "no write met the frozen file system"
	hook 1 prolog
	rh 1 apply
	same "the number of sleeping processes" "$(sleepers)" "$asleep"
	rh 1 status
	expect '.slurm.drained'
	rh 0 history
	expect '.unsaved and any(.events[]; .kind == "drain")'
	fsfreeze -u /var/lib/railhead
	hook 1 health
	matches "the history on disk" "$(</var/lib/railhead/history.json)" "Drained in Slurm"
	matches "the record on disk" "$(</var/lib/railhead/drains.json)" pcie.link
}
