# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Booting the real systemd as process 1, and asking it what happened.

readonly MANUAL=/lab/out/installed/usr/share/doc/railhead/docs/systemd.md

drop_in() { # UNIT LINE...
	busybox mkdir -p "/etc/systemd/system/$1.d"
	printf '%s\n' "${@:2}" >>"/etc/systemd/system/$1.d/lab.conf"
}

want() { # TARGET UNIT...
	local unit
	busybox mkdir -p "/etc/systemd/system/$1.wants"
	for unit in "${@:2}"; do
		busybox ln -s "/lib/systemd/system/$unit" "/etc/systemd/system/$1.wants/"
	done
}

# Nothing that the host has enabled starts, and udev has no rule but railhead's.
strip_system() {
	busybox rm -rf /etc/systemd/system/* /lib/systemd/system/*.wants /etc/fstab \
		/{etc,lib}/systemd/system-generators /{etc,lib}/udev/rules.d /var/log/journal
	echo 0123456789abcdef0123456789abcdef >/etc/machine-id
	echo lab >/etc/hostname
	want sysinit.target systemd-journald.service systemd-udevd.service
	want sockets.target dbus.socket
}

install_node() {
	local name
	strip_system
	busybox cp -R /lab/out/installed/usr/{bin,lib} /usr/
	busybox cp /lab/sources/standins/units/* /etc/systemd/system/
	for name in slurmd kubelet; do busybox cp /usr/bin/sleep /usr/local/bin/$name; done
	busybox mkdir /run/lab
	busybox ln -s "$CASE_DIR" /run/lab/case
	busybox mkfifo /run/lab/opensm
	(cd /lab/sources/standins/units && systemctl --quiet enable -- *)

	for name in railhead.service railhead-.service; do
		# LeakSanitizer would need ptrace.
		drop_in $name '[Service]' "Environment=ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0"
		# What lasts over a reboot belongs to whoever runs QEMU, and cannot be given to root.
		[[ -O $CASE_DIR ]] || drop_in $name StateDirectory= ReadWritePaths=/var/lib/railhead \
			'CapabilityBoundingSet=CAP_DAC_OVERRIDE CAP_CHOWN CAP_FOWNER'
	done
}

# Takes away what power_on gave the netdevs, for networking.service to give it back.
leave_addresses_to_the_boot() {
	local n
	: >/run/lab/addresses
	for n in "${!NETDEVS[@]}"; do
		ip -batch - <<<"address flush dev ${NETDEVS[n]}"$'\n'"link set ${NETDEVS[n]} down"
		printf '%s\n' "link set ${NETDEVS[n]} up" \
			"address add 198.18.0.$((n + 1))/24 dev ${NETDEVS[n]}" >>/run/lab/addresses
	done
}

boot_systemd() {
	leave_addresses_to_the_boot
	trap 'journalctl -o short-monotonic >"$CASE_DIR/journal-$BOOT"' EXIT
	note "systemd starts"
	echo >/lab/prepared
	wait_until 60 test -S /run/systemd/private
}

let_opensm_start() {
	echo >/run/lab/opensm
}

# Runs the commands under this heading of docs/systemd.md.
from_manual() { # HEADING
	local commands
	commands=$(busybox awk -v heading="## $1" '/^## / { here = $0 == heading }
		/^```/ { code = $0 == "```sh"; next } here && code' $MANUAL)
	[[ $commands ]] || fail "the manual has no commands under '$1'"
	run 0 bash -ec "$commands"
	echo "$1" >>"$CASE_DIR/headings"
}

expect_whole_manual_was_run() {
	same "the sections of the manual that were run" "$(busybox sort -u "$CASE_DIR/headings")" \
		"$(busybox awk '/^## / { heading = substr($0, 4) } /^```sh/ { print heading }' \
			$MANUAL | busybox sort -u)"
}

property() { # UNIT NAME
	systemctl show --value --property "$2" "$1"
}

property_matches() { # UNIT NAME REGEX
	[[ $(property "$1" "$2") =~ $3 ]]
}

# Asking is costly under emulation, so it is done seldom.
await() { # UNIT NAME REGEX
	local deadline=$((SECONDS + 90))
	until property_matches "$@"; do
		((SECONDS < deadline)) || fail "$2 of $1 is '$(property "$1" "$2")', wanted '$3'"
		busybox sleep 1
	done
	note "$*"
}

# Each unit began only after the one before it had started.
expect_order() { # UNIT...
	local unit began started before=0 times
	for unit; do
		times=$(systemctl show -p InactiveExitTimestampMonotonic,ActiveEnterTimestampMonotonic \
			"$unit")
		[[ $times =~ ExitTimestampMonotonic=([0-9]+) ]] && began=${BASH_REMATCH[1]}
		[[ $times =~ EnterTimestampMonotonic=([0-9]+) ]] && started=${BASH_REMATCH[1]}
		((started > 0 && began >= before)) || fail "$unit is out of the order $*"
		before=$started
	done
}

# Makes the matching entries of the journal, as one list, what `expect` looks at.
journal() { # MATCH...
	journalctl --sync
	run 0 journalctl -o json "$@"
	local entries
	entries=$(<"$OUT")
	echo "[${entries//$'\n'/,}]" >"$OUT"
}
