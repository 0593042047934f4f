# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# Soft-RoCE between two rails: what apply sets reaches the wire, and accept drives real perftest.

# The firmware's model moves no frames, so tc takes them across before the driver sees them.
lay_cable() { # FROM TO
	tc qdisc add dev "$1" clsact
	tc filter add dev "$1" egress matchall action mirred ingress redirect dev "$2"
}

# Both ends are on one host, so they are routed ahead of the local table, or lo would carry them.
join_rails() {
	local n ends=(198.18.0.1 198.18.0.2)
	echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
	echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore
	echo 2 >/proc/sys/net/ipv4/conf/all/arp_announce
	ip rule flush
	ip rule add pref 100 lookup local
	ip rule add pref 101 lookup main
	[[ ! $(ip rule list pref 0) ]] || ip rule del pref 0
	for n in 0 1; do
		lay_cable "${NETDEVS[n]}" "${NETDEVS[1 - n]}"
		ip route add "${ends[1 - n]}" dev "${NETDEVS[n]}" src "${ends[n]}" table 1$n
		ip rule add pref 10 iif lo to "${ends[1 - n]}" lookup 1$n
		rdma link add rxe$n type rxe netdev "${NETDEVS[n]}"
	done
}

is_listening() {
	[[ $(rdma resource show cm_id) == *LISTEN* ]]
}

# Of the packets that reach rail 1. Sets CAPTURE.
start_capture() {
	# Only full packets: connection management has a class of its own.
	tcpdump -Z root -nv -c 20 -s 96 -i "${NETDEVS[1]}" --immediate-mode \
		'udp port 4791 and greater 4096' >/tmp/packets 2>/tmp/tcpdump &
	CAPTURE=$!
	wait_until 30 grep -q listening /tmp/tcpdump
}

# Sets MARKS to the ToS values of the packets that carried the data.
end_capture() {
	wait "$CAPTURE"
	MARKS=$(grep -o 'tos 0x[0-9a-f]*' /tmp/packets | sort -u)
}

transfer() {
	local server options=(-R -F -n 20 -s 4096)
	ib_write_bw -d rxe1 "${options[@]}" >/tmp/server &
	server=$!
	start_capture
	wait_until 30 is_listening
	run 0 ib_write_bw -d rxe0 "${options[@]}" 198.18.0.2
	wait $server
	end_capture
}

case_soft_roce_carries_dscp_26() {
	power_on rails=2 modules=soft one_subnet
	join_rails
	transfer
	same "the marking before apply" "$MARKS" "tos 0x0"

	policy 'roce = { };'
	rh 0 apply
	expect '[.rails[] | [.nic, .rdma]] == [[$rails[0], "rxe0"], [$rails[1], "rxe1"]]'
	transfer
	same "the marking, DSCP 26 with ECT(0)," "$MARKS" "tos 0x6a"
}

# Each rail is on a subnet of its own, and the other rail plays its router.
route_rails() {
	local n
	echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
	# A router answers ARP for no host behind it.
	echo 2 >/proc/sys/net/ipv4/conf/all/arp_ignore
	ip rule flush
	ip rule add pref 100 lookup local
	ip rule add pref 101 lookup main
	for n in 0 1; do
		lay_cable "${NETDEVS[n]}" "${NETDEVS[1 - n]}"
		ip neighbour add "198.18.$n.254" dev "${NETDEVS[n]}" \
			lladdr "$(<"/sys/class/net/${NETDEVS[1 - n]}/address")"
		rdma link add rxe$n type rxe netdev "${NETDEVS[n]}"
	done
}

perftest_listens() {
	grep -q ':4853 [0:]* 0A' /proc/net/tcp /proc/net/tcp6
}

# By verbs alone, as NCCL connects.
write_between_rails() { # STATUS
	local server options=(-F -n 20 -s 4096 -x 1)
	ib_write_bw -d rxe1 "${options[@]}" &>/tmp/server &
	server=$!
	wait_until 30 perftest_listens
	run "$1" ib_write_bw -d rxe0 "${options[@]}" 127.0.0.1
	wait $server || (($1))
}

case_verdict_on_routes_agrees_with_soft_roce() {
	power_on rails=2 modules=soft
	route_rails
	policy 'rails = { peers = [ "198.18.0.0/15" ]; };'
	ip route add 198.18.0.0/15 via 198.18.0.254
	rh 1 check
	expect 'troubles | map([.check, .subject]) == [["roce.route", $rails[1]]]'
	write_between_rails 1
	matches "perftest's error" "$(</tmp/server)" 'Failed to modify QP .* to RTR'

	ip route add 198.18.0.0/15 via 198.18.1.254 metric 2
	rh 0 check
	expect 'troubles == []' 'findings("roce.route") | each(.status == "pass")'
	write_between_rails 0
}

# Makes one of the two rails a node of its own.
half_policy() { # FILE RAIL_TO_LEAVE_OUT
	policy 'roce = { }; rails = { count = 1; };' \
		"ports = ( { address = \"${RAILS[$2]}\"; role = \"unused\"; } );"
	cp /etc/railhead/policy.conf "$1"
}

case_accept_in_loopback_goes_by_the_limit() {
	power_on rails=1 modules=soft
	rdma link add rxe0 type rxe netdev "${NETDEVS[0]}"
	policy
	rh 0 accept --duration 2 --min-bandwidth 0.001
	expect '.rails[0] | .bandwidth_mbps > 0 and .latency_ns > 0' \
		'.not_covered | index("traffic over the cables") and index("traffic from GPU memory")'

	rh 1 accept --duration 2 --max-latency 0.5
	expect '[.findings[] | select(.status == "fail") | [.check, .wanted]] ==
		[["accept.bandwidth", "95 Gb/s"], ["accept.latency", "0.50 us"]]'
}

case_accept_back_to_back_uses_the_cable_and_the_class() {
	power_on rails=2 modules=soft one_subnet
	join_rails
	policy 'roce = { };'
	rh 0 apply
	half_policy /tmp/listener.conf 0
	half_policy /tmp/client.conf 1
	start_capture
	rh_in_background accept --listen --policy /tmp/listener.conf --duration 2 --min-bandwidth 100
	rh 0 accept --peer 127.0.0.1 --policy /tmp/client.conf --min-bandwidth 0.001
	expect '.facts.functions[] | select(.address == $rails[0]).nic |
		.traffic_sent > 0 and .traffic_received > 0 and .traffic_latency > 0'
	finish_job 1
	expect '[.findings[] | select(.status == "fail") | [.check, .subject, .wanted]] ==
		[["accept.bandwidth", $rails[1], "100 Gb/s"]]' \
		'.rails[0] | .bandwidth_mbps > 0 and .latency_ns > 0'
	end_capture
	same "the marking, DSCP 26 with ECT(0)," "$MARKS" "tos 0x6a"
}
