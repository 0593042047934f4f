# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034
# Running commands and asserting on them. The first assertion that fails ends the case.

RUNS=0
OUT= # the file with the last command's output; its errors are in $OUT.err
STATUS= # its exit status
AS=() # what `run` puts in front of a command

note() {
	printf '[%3d] %s\n' "$SECONDS" "$*" >&2
}

fail() {
	local depth
	trap - ERR
	note "FAILED: $*"
	for ((depth = 1; depth < ${#FUNCNAME[@]} - 1; depth++)); do
		[[ ${BASH_SOURCE[depth]} == "${BASH_SOURCE[0]}" ]] ||
			echo "      at ${BASH_SOURCE[depth]##*/}:${BASH_LINENO[depth - 1]}" >&2
	done
	exit 1
}

next_output() {
	OUT=$CASE_DIR/output-$BOOT-$((++RUNS))
}

show_output() {
	jq -c -L /lab/sources 'include "report"; summary' "$OUT" >&2 2>/dev/null ||
		head -40 "$OUT" >&2
}

expect_status() { # WANTED_REGEX FOUND
	local errors
	STATUS=$2
	errors=$(<"$OUT.err")
	[[ ! $errors ]] || echo "$errors" >&2
	[[ ! $errors =~ Sanitizer|runtime\ error: ]] || fail "a sanitizer complained"
	[[ ! $2 =~ ^($1)$ ]] || return 0
	show_output
	fail "exit status $2, wanted $1"
}

run() { # STATUS COMMAND...
	local status=0
	next_output
	note "${*:2} > ${OUT##*/}"
	"${AS[@]}" "${@:2}" >"$OUT" 2>"$OUT.err" || status=$?
	expect_status "$1" $status
}

rh() { # STATUS COMMAND [OPTION]...
	run "$1" railhead "${@:2}" --json
}

as_user() { # run|rh ...
	local AS=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	"$@"
}

# Leaves the trace in /tmp/trace. LeakSanitizer cannot run under a tracer.
traced() { # STRACE_OPTION... -- run|rh ...
	local AS=(env ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0" strace -o /tmp/trace)
	while [[ $1 != -- ]]; do
		AS+=("$1")
		shift
	done
	"${@:2}"
}

# In a process group of its own, which the cards' knob signal_at hits. Sets JOB and JOB_OUT.
rh_in_background() { # COMMAND [OPTION]...
	next_output
	note "railhead $* --json > ${OUT##*/} &"
	(
		for knob in "$CARDS"/*/signal_group; do echo $BASHPID >"$knob"; done
		exec setsid railhead "$@" --json >"$OUT" 2>"$OUT.err"
	) &
	JOB=$! JOB_OUT=$OUT
}

finish_job() { # STATUS
	local status=0
	wait "$JOB" || status=$?
	OUT=$JOB_OUT
	expect_status "$1" $status
}

# The signal takes effect as the write returns, so no lock of the kernel stays held.
pause_apply_at() { # ADDRESS COMMAND
	knob "$1" signal "$(kill -l STOP)"
	knob "$1" signal_at "$2"
	rh_in_background apply --wait 2
	wait_until 30 is_stopped "$JOB"
}

resume_apply() { # STATUS
	kill -CONT -- "-$JOB"
	finish_job "$1"
}

# Each jq filter must be true of the last output. jq is slow under emulation, so the host runs
# them when the guest has ended, and the case goes on meanwhile.
expect() { # FILTER...
	local filter
	for filter; do
		printf '%s\0' "${BASH_SOURCE[1]##*/}:${BASH_LINENO[0]}" "${OUT##*/}" "${RAILS[*]}" \
			"$filter"
	done >>"$CASE_DIR/expectations"
}

# Runs those commands of the last report's advice that start like this, as an operator would.
follow_advice() { # REGEX
	local command commands
	commands=$(grep -oE "\`($1)[^\`]+\`" "$OUT" | busybox awk -F '`' '!seen[$2]++ { print $2 }') ||
		fail "the advice has no such command"
	while read -r command; do
		note "following the advice: $command"
		bash -ec "$command"
	done <<<"$commands"
}

# plan shows it beforehand.
expect_refusal() { # SETTING ADDRESS CAUSE
	local filter="changes(\"$1\") | at(\"$2\") | each(.result == \"refused\" and says(\"$3\"))"
	rh 0 plan
	expect "$filter"
	rh 1 apply
	expect "$filter"
}

same() { # WHAT FOUND WANTED
	[[ $2 == "$3" ]] || fail "$1 is '$2', wanted '$3'"
}

matches() { # WHAT TEXT REGEX
	[[ $2 =~ $3 ]] || fail "$1 does not match '$3':"$'\n'"$2"
}

lacks() { # WHAT TEXT REGEX
	[[ ! $2 =~ $3 ]] || fail "$1 matches '$3':"$'\n'"$2"
}

file_is() { # FILE TEXT
	local text=
	[[ -e $1 ]] || fail "$1 is missing"
	IFS= read -rd '' text <"$1" || true
	same "$1" "${text%$'\n'}" "$2"
}

wait_until() { # SECONDS COMMAND...
	local deadline=$((SECONDS + $1))
	until "${@:2}"; do
		((SECONDS < deadline)) || fail "still not true after $1 s: ${*:2}"
		busybox sleep 0.05
	done
}
