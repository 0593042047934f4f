# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# Rate limits and buffers, which defeat a QoS that is otherwise right.

readonly ENOUGH_HEADROOM=short_of_headroom=0,0,0,0,0,0,0,0

roce_node() {
	power_on rails=1
	policy 'roce = { };'
}

case_a_rate_limit_on_the_roce_class() {
	roce_node
	limit_rate 0 3 1
	limit_rate 0 6 10
	rh 0 apply
	expect 'changes("max_rate") | each(.result == "applied")'
	expect_registers "${RAILS[0]}" rates=0,0,0,0,0,0,100,0
	rh 0 revert
	expect_registers "${RAILS[0]}" rates=0,0,0,10,0,0,100,0

	rh 0 apply
	limit_rate 0 3 200
	rh 0 check
	expect 'troubles | map(.check) == ["roce.qos"] and each(says("200 Gb/s"))'
	limit_rate 0 3 1
	rh 1 check
	start_job_on "${RAILS[0]}"
	rh 0 apply
	rh 1 revert
	expect_registers "${RAILS[0]}" rates=0,0,0,0,0,0,100,0
}

case_pfc_on_a_buffer_that_is_too_small() {
	roce_node
	set_buffers_by_hand 0 131072 16384
	rh 1 apply
	expect 'changes("pfc") | each(.result == "failed" and says("buffer"))' \
		'.verdict == "not-ready"'
	expect_registers "${RAILS[0]}" pfc=08,08 lossless=0,0,0,0,0,0,0,0
	rh 1 check
	rh 0 apply
	expect_default_qos 0
	expect_registers "${RAILS[0]}" $ENOUGH_HEADROOM
	rh 0 revert
	expect_registers "${RAILS[0]}" pfc=00,00 buffer_cells=1024,1024,1024,128,1024,1024,1024,1024
}

# The driver sizes it while PFC has the link down, and so for the slowest speed.
case_a_buffer_that_is_too_small_for_this_speed() {
	roce_node
	set_buffers_by_hand 0 131072 131072
	rh 0 apply
	expect 'troubles | map([.check, .status]) == [["roce.qos", "warn"]] and each(says("buffer"))' \
		'changes("buffers") == []'
	follow_advice 'dcb '
	rh 0 apply
	expect 'troubles == []'
	expect_default_qos 0
}

# dcb exits with 0 when the driver refuses, so a site's own script may leave a port like this.
case_somebody_else_left_pfc_on_a_lossy_buffer() {
	roce_node
	rh 0 apply
	rm /run/railhead/journal
	dcb pfc set dev "${NETDEVS[0]}" prio-pfc all:off
	set_buffers_by_hand 0 131072 16384
	dcb pfc set dev "${NETDEVS[0]}" prio-pfc 3:on || true
	wait_until 10 has_carrier "${NETDEVS[0]}"
	rh 1 check
	expect 'failures | map(.check) == ["roce.qos"] and each(says("buffer"))'
	rh 0 apply
	expect_default_qos 0

	rh 1 revert
	follow_advice 'dcb pfc '
	rh 0 revert
}

case_headroom_is_reckoned_once_the_link_is_up() {
	roce_node
	set_buffers_by_hand 0 131072 400000
	rh 0 apply --boot --early
	expect_registers "${RAILS[0]}" short_of_headroom=0,0,0,1,0,0,0,0
	rh 0 apply --boot
	expect '.changes == []'
	expect_registers "${RAILS[0]}" $ENOUGH_HEADROOM
	expect_link_losses "${RAILS[0]}" 1
}

case_buffers_that_cannot_be_read_are_no_pass() {
	roce_node
	rh 0 apply
	knob "${RAILS[0]}" refuse PBMC.read
	rh 1 check
	expect 'failures | map([.check, .status]) == [["roce.qos", "unknown"]]'
}

case_no_room_for_a_lossless_buffer() {
	roce_node
	set_buffers_by_hand 0 1000000 16384
	rh 1 apply
	expect_refusal buffers "${RAILS[0]}" "dcb buffer set"
	dcb buffer set dev "${NETDEVS[0]}" buffer-size 0:131072
	rh 0 apply
	expect_default_qos 0
}

case_the_firmware_keeps_its_buffers() {
	roce_node
	ethtool -A "${NETDEVS[0]}" rx off tx off
	rh 0 apply
	expect_default_qos 0
	expect_registers "${RAILS[0]}" buffers=firmware
}
