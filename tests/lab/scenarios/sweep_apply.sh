# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Each write of apply, refused once.

# shellcheck disable=SC1091
. /lab/sources/guest/sweep.sh

case_on_a_new_card() {
	sweep new_node apply judge_apply DCBX_PARAM QPTS QPDPM QTCT QETCR PFCC PAOS PMTU \
		CONG_STATUS CONG_PARAMS TRAFFIC_CLASS
}

# The deletes have left the card's map at 0, so nearly every entry is a write.
reverted_node() {
	new_node
	rh 0 apply --wait 0
	rh 0 revert --wait 0
}

case_after_a_revert() {
	SWEEP_ONLY='QPTS|QPDPM' sweep reverted_node apply judge_apply QPTS QPDPM
}

# The first apply finds the buffer too small, and the second enlarges it.
node_with_a_small_buffer() {
	new_node
	set_buffers_by_hand 0 131072 16384
	dcb buffer set dev "${NETDEVS[0]}" prio-buffer 4:1 3:0
	rh 1 apply
}

case_with_buffers_set_by_hand() {
	sweep node_with_a_small_buffer apply judge_apply PBMC PFCC PAOS
}

infiniband_node() {
	busybox rm -rf /run/railhead /var/lib/railhead/*
	replace_cards
	power_on rails=1 link=infiniband
	policy 'rails = { link_type = "ethernet"; };'
}

judge_link_type() {
	((STATUS)) || fail "the node is ready before its reboot"
	rh 3 apply
	expect_stored_link_type ethernet "${RAILS[0]}"
	[[ $(<"$CARDS/${RAILS[0]}/reloads_at_reboot") == 1 ]] || expect '.reboot == "power-cycle"'
}

case_of_a_link_type() {
	sweep infiniband_node apply judge_link_type MNVDA MFRL
}
