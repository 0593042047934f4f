# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016
# Which default routes protect a card, and which routes a rail in a VRF has.

routed_node() {
	power_on rails=2 frontend
	policy 'roce = { };'
	trap 'ip rule flush; ip rule add priority 32766 lookup main; ip nexthop flush
		echo 1 >/proc/sys/net/ipv4/nexthop_compat_mode' EXIT
}

expect_protected() { # RAIL_NUMBERS
	rh 0 plan
	expect "changes(\"dcbx\") | length == 2 and
		(map(select(.result == \"refused\" and says(\"default route\"))) | subjects) ==
		([$1] | map(\$rails[.]))"
}

# The front end has the node's ordinary way out, or one in a table of its own.
route_by_the_front_end() { # [table N]
	local netdev
	netdev=$(netdev_of "$FRONTEND")
	ip link set "$netdev" up
	wait_until 10 has_carrier "$netdev"
	ip address replace 192.0.2.1/24 dev "$netdev"
	ip route add default via 192.0.2.254 metric 100 "$@"
}

# Each of these takes ordinary traffic, though the front end has a default route too.
case_every_form_of_a_default_route() {
	routed_node
	route_by_the_front_end
	ip route add default via 198.18.0.254 table 1000
	ip rule add priority 100 lookup 1000
	expect_protected 0
	ip rule del priority 100

	ip route add 0.0.0.0/1 via 198.18.1.254
	ip route add 128.0.0.0/1 via 198.18.1.254
	expect_protected 1
	ip route del 0.0.0.0/1
	ip route del 128.0.0.0/1

	ip route add default nexthop via 198.18.0.254 nexthop via 198.18.1.254
	expect_protected 0,1
	ip route del default metric 0

	echo 0 >/proc/sys/net/ipv4/nexthop_compat_mode
	ip -batch - <<-EOF
		nexthop add id 1 via 198.18.0.254 dev ${NETDEVS[0]}
		nexthop add id 2 via 198.18.1.254 dev ${NETDEVS[1]}
		nexthop add id 3 group 1/2
		route add default nhid 2
	EOF
	expect_protected 1
	ip route replace default nhid 3
	expect_protected 0,1
	ip nexthop flush

	ip -6 route add default via fe80::1 dev "${NETDEVS[1]}"
	ip -6 route add 2000::/3 via fe80::1 dev "${NETDEVS[0]}"
	expect_protected 0,1
}

case_the_rails_own_routes_protect_only_the_last_way_out() {
	routed_node
	modprobe vrf
	ip -batch - <<-EOF
		route add default via 198.18.0.254 table 100
		rule add priority 100 from 198.18.0.1 lookup 100
		link add rail1 up type vrf table 101
		link set ${NETDEVS[1]} master rail1
		route add default via 198.18.1.254 vrf rail1
	EOF
	expect_protected 0,1
	route_by_the_front_end table 200
	expect_protected ''
	ip route flush table 200
	route_by_the_front_end
	ip route add default via 198.18.0.254 metric 200
	expect_protected ''
	lose_link "$FRONTEND"
	expect_protected 0,1
}

# The main table's route is of no use to it, and its address may be another rail's.
case_rail_in_a_vrf_needs_a_route_there() {
	power_on rails=2
	policy 'rails = { peers = [ "198.18.0.0/15" ]; };'
	modprobe vrf
	ip -batch - <<-EOF
		link add rail1 up type vrf table 101
		link set ${NETDEVS[1]} master rail1
		address flush dev ${NETDEVS[1]} scope global
		address add 198.18.0.1/25 dev ${NETDEVS[1]}
		route add 198.18.0.0/15 via 198.18.0.254
	EOF
	wait_until 10 has_carrier "${NETDEVS[1]}"
	rh 1 check
	expect 'failures | map([.check, .subject]) == [["roce.route", $rails[1]]]'

	ip route add 198.18.0.0/15 via 198.18.0.126 vrf rail1
	rh 0 check
	expect 'findings("roce.route") | each(.status == "pass")'
}
