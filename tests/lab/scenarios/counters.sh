# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# Error counters: a real rise fails, and nothing else does.

node_with_a_baseline() {
	power_on rails=2 link=infiniband
	policy
	knob "${RAILS[0]}" link_downed 40
	knob "${RAILS[0]}" symbol_error 5000
	rh 0 check
}

expect_errors_on_the_first_rail() {
	rh 1 check
	expect 'failures | map([.check, .subject]) == [["port.errors", $rails[0]]]'
}

case_old_errors_and_two_runs_in_a_row() {
	node_with_a_baseline
	expect 'findings("port.errors") | each(.status == "skip")'
	rh 0 check
	expect 'findings("port.errors") | each(.status == "pass" or .status == "skip")'
}

case_one_flap_and_a_few_errors_are_no_failure() {
	node_with_a_baseline
	knob "${RAILS[0]}" link_downed 41
	knob "${RAILS[0]}" symbol_error 5002
	rh 0 check
}

case_flapping_is_not_lost_between_runs() {
	node_with_a_baseline
	knob "${RAILS[0]}" link_downed 45
	expect_errors_on_the_first_rail
	expect_errors_on_the_first_rail
}

case_flaps_add_up_over_runs() {
	local count
	node_with_a_baseline
	for count in 41 42 43 44; do
		knob "${RAILS[0]}" link_downed $count
		rh '0|1' check
	done
	knob "${RAILS[0]}" link_downed 45
	expect_errors_on_the_first_rail
}

case_reset_from_the_fabric_then_a_rise() {
	node_with_a_baseline
	knob "${RAILS[0]}" link_downed 0
	knob "${RAILS[0]}" symbol_error 0
	rh 0 check
	knob "${RAILS[0]}" symbol_error 1000
	expect_errors_on_the_first_rail
}

case_a_saturated_counter_warns() {
	power_on rails=2 link=infiniband
	policy
	knob "${RAILS[1]}" symbol_error 65535
	rh 0 check
	rh 0 check
	expect 'findings("port.errors") | at($rails[1]) | each(.status == "warn")'
}

case_our_own_pfc_bounces_are_no_flaps() {
	local priority
	power_on rails=1
	policy
	rh 0 check
	for priority in 1 2 3 4 5; do
		policy "roce = { priority = $priority; };"
		rh 0 apply
	done
	expect_link_losses "${RAILS[0]}" 5
	rh 0 check
	expect 'troubles == []'
}

# Each of these drops the carrier while the driver swaps its queues, and leaves the link alone.
case_tuning_an_interface_is_no_flap() {
	local mtu before
	power_on rails=2
	policy
	rh 0 check
	before=$(<"/sys/class/net/${NETDEVS[1]}/carrier_down_count")
	for mtu in 4200 8000 9000; do ip link set "${NETDEVS[0]}" mtu $mtu; done
	ethtool -G "${NETDEVS[1]}" rx 2048
	ethtool -G "${NETDEVS[1]}" tx 2048
	ethtool -G "${NETDEVS[1]}" rx 1024
	file_is "/sys/class/net/${NETDEVS[1]}/carrier_down_count" $((before + 3))
	rh 0 check
	expect 'troubles == []' 'findings("port.errors") | each(.status == "pass")'
}

case_an_ethernet_link_that_flaps() {
	power_on rails=2
	policy
	rh 0 check
	for _ in 1 2 3; do
		lose_link "${RAILS[0]}" "$BAD_SIGNAL"
		regain_link "${RAILS[0]}"
	done
	expect_errors_on_the_first_rail
	expect 'failures | each(says("link losses \\+3"))'
}

case_a_new_boot_starts_afresh() {
	node_with_a_baseline
	reboot_into counters_kept_by_the_card
}

counters_kept_by_the_card() {
	power_on rails=2 link=infiniband
	policy
	knob "${RAILS[0]}" link_downed 60
	rh 0 check
	expect 'findings("port.errors") | each(.status == "skip")'
}
