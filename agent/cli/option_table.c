// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/cli/option_table.h"

#include "agent/cli/option_values.h"
#include "probes/base/clock.h"

#define PLACE(member) offsetof(struct options, member)

const struct option_row option_table[OPTION_COUNT] = {
	[OPTION_STRICT] = {
		.name = "--strict",
		.help = "exit with 1 on warnings too",
		.about = "Exit with 1 on warnings too.",
	},
	[OPTION_WAIT] = {
		.name = "--wait",
		.argument = "SECONDS",
		.help = "wait this long for devices and links to come up",
		.about = "Wait up to this long for devices and links to come up. Without this "
			 "option, `apply` waits up to 60 seconds at boot and after a change.",
		.parse = option_parse_seconds,
		.place = PLACE(wait_ms),
	},
	[OPTION_ONLY] = {
		.name = "--only",
		.argument = "ID,...",
		.help = "run only these checks",
		.about = "Run only these checks. `railhead explain` lists their ids.",
		.parse = option_parse_checks,
		.place = PLACE(only),
	},
	[OPTION_PERIODIC] = {
		.name = "--periodic",
		.help = "for a timer: print only when the verdict changes",
		.about = "Run as a timer does. Print nothing if the run published the same "
			 "verdict as the last one. While the policy is broken, use the last good "
			 "one.",
	},
	[OPTION_BOOT] = {
		.name = "--boot",
		.help = "as at boot: wait for devices, and reboot if the policy allows",
		.about = "Run as at boot: wait for the devices to appear, and reboot if the "
			 "policy allows it.",
	},
	[OPTION_EARLY] = {
		.name = "--early",
		.help = "before the network is up: make the changes, and give no verdict",
		.about = "Run before the network is up: make the changes, and give no verdict.",
	},
	[OPTION_FORCE] = {
		.name = "--force",
		.help = "change even a port that is in use, and interrupt its traffic",
		.about = "Make a change that interrupts traffic even on a port that is in use.",
	},
	[OPTION_LAST_FAILURE] = {
		.name = "--last-failure",
		.help = "show the last report that was not ready",
		.about = "Show the last report in which the node was not ready.",
	},
	[OPTION_ALL] = {
		.name = "--all",
		.help = "between two nodes, also compare names and serial numbers",
		.about = "Between two nodes, also compare names and serial numbers.",
	},
	[OPTION_MAX_AGE] = {
		.name = "--max-age",
		.argument = "SECONDS",
		.help = "the age at which a report expires (3600; 0 for never)",
		.about = "The age at which the published report expires. With 0, it never does.",
		.parse = option_parse_seconds,
		.place = PLACE(max_age_ms),
		.fallback = 3600 * MS_PER_SECOND,
	},
	[OPTION_FORMAT] = {
		.name = "--format",
		.argument = "FORMAT",
		.help = "tree, matrix or dot",
		.about = "Show the topology as a `tree`, as a `matrix` of distances, or as `dot` "
			 "for Graphviz.",
		.parse = option_parse_format,
		.place = PLACE(format),
	},
	[OPTION_STATUS_FORMAT] = {
		.name = "--format",
		.argument = "FORMAT",
		.help = "one line and an exit status for node-problem-detector: npd",
		.about = "With `npd`, print one line for node-problem-detector. The exit status "
			 "is then 0 if the node may take pods, 1 if it may not, and 2 if there is "
			 "no current report.",
		.parse = option_parse_status_format,
	},
	[OPTION_MARKDOWN] = {
		.name = "--markdown",
		.help = "print the reference page of all checks",
		.about = "Print the reference page of all checks, in Markdown.",
	},
	[OPTION_KERNEL] = {
		.name = "--kernel",
		.argument = "RELEASE",
		.help = "check only this kernel, as the one that boots",
		.about = "Check only this kernel of the image, and treat it as the one that boots.",
		.parse = option_parse_text,
		.place = PLACE(kernel),
	},
	[OPTION_JUNIT] = {
		.name = "--junit",
		.argument = "FILE",
		.help = "write the findings here as JUnit XML",
		.about = "Write the findings to this file as JUnit XML.",
		.parse = option_parse_text,
		.place = PLACE(junit),
	},
	[OPTION_LISTEN] = {
		.name = "--listen",
		.help = "wait for a node that runs accept --peer",
		.about = "Wait for another node that runs `accept --peer`, for as long as "
			 "`--peer-timeout` allows.",
	},
	[OPTION_PEER] = {
		.name = "--peer",
		.argument = "HOST",
		.help = "measure each rail against the node that listens there",
		.about = "Measure each rail against the same rail of this host, which runs "
			 "`accept --listen`. railhead waits for it as long as `--peer-timeout` "
			 "allows.",
		.parse = option_parse_text,
		.place = PLACE(peer),
	},
	[OPTION_PORT] = {
		.name = "--port",
		.argument = "NUMBER",
		.help = "the first TCP port to use, on both nodes (18600)",
		.about = "The first TCP port to use. Each rail takes three more. Give both nodes "
			 "the same number.",
		.parse = option_parse_port,
		.place = PLACE(port),
		.fallback = 18600,
	},
	[OPTION_DURATION] = {
		.name = "--duration",
		.argument = "SECONDS",
		.help = "the length of each bandwidth test (4); the listener decides",
		.about = "The length of each bandwidth test. Between two nodes, the value of the "
			 "listening node is used.",
		.parse = option_parse_positive_seconds,
		.place = PLACE(duration_ms),
		.fallback = 4 * MS_PER_SECOND,
	},
	[OPTION_MIN_BANDWIDTH] = {
		.name = "--min-bandwidth",
		.argument = "GBPS",
		.help = "the least that passes, in Gb/s or as a share of the rate (95%)",
		.about = "The lowest bandwidth that passes, in Gb/s or as a share of each port's "
			 "rate. The default is `95%`.",
		.parse = option_parse_bandwidth,
		.place = PLACE(least_bandwidth),
	},
	[OPTION_MAX_LATENCY] = {
		.name = "--max-latency",
		.argument = "USEC",
		.help = "the highest typical latency that passes, in microseconds",
		.about = "The highest typical latency that passes, in microseconds. Without this "
			 "option, the latency is only recorded.",
		.parse = option_parse_latency,
		.place = PLACE(most_latency_ns),
	},
	[OPTION_HTML] = {
		.name = "--html",
		.argument = "FILE",
		.help = "write a web page of the result here",
		.about = "Write a web page with a grid of the nodes and their rails. The page "
			 "needs no other file.",
		.parse = option_parse_text,
		.place = PLACE(html),
	},
	[OPTION_PLAN] = {
		.name = "--plan",
		.argument = "FILE",
		.help = "compare the cables with this CSV: host,rail,switch,port",
		.about = "Compare the cables with a plan. The plan is a CSV file whose columns "
			 "are host, rail, switch and port.",
		.parse = option_parse_text,
		.place = PLACE(plan),
	},
	[OPTION_AS_BUILT] = {
		.name = "--as-built",
		.argument = "FILE",
		.help = "write today's cabling here, as a plan for --plan",
		.about = "Write today's cabling to this file, as a plan that `--plan` reads.",
		.parse = option_parse_text,
		.place = PLACE(as_built),
	},
	[OPTION_EXPECT] = {
		.name = "--expect",
		.argument = "HOSTLIST",
		.help = "fail if one of these, such as gpu[001-064], has no report",
		.about = "Fail if one of these hosts, such as `gpu[001-064]`, has no report.",
		.parse = option_parse_list,
		.place = PLACE(expect),
	},
	[OPTION_HOSTS] = {
		.name = "--hosts",
		.argument = "HOSTLIST",
		.help = "like --expect, and leave out all other hosts",
		.about = "Fail if one of these hosts has no report, and leave out all other hosts.",
		.parse = option_parse_list,
		.place = PLACE(hosts),
	},
	[OPTION_REPORT_AGE] = {
		.name = "--max-age",
		.argument = "TIME",
		.help = "older reports are not ready: seconds, or 90m, 12h, 7d",
		.about = "Count a node as not ready if its report is older than this. Give "
			 "seconds, or a time such as `90m`, `12h` or `7d`.",
		.parse = option_parse_age,
		.place = PLACE(report_age_ms),
	},
	[OPTION_REQUIRE_PEER] = {
		.name = "--require-peer",
		.help = "fail nodes whose cables have carried no test traffic",
		.about = "Fail the nodes whose cables have carried no test traffic to another "
			 "node.",
	},
	[OPTION_PREVIEW] = {
		.name = "--policy",
		.argument = "FILE",
		.help = "judge every report again under this policy",
		.about = "Judge every report again under this policy, to see what it would do "
			 "before you roll it out.",
		.parse = option_parse_text,
		.place = PLACE(policy),
	},
	[OPTION_POLICY] = {
		.name = "--policy",
		.argument = "FILE",
		.help = "the policy (" POLICY_DEFAULT_PATH ")",
		.about = "Use this policy in place of `/etc/railhead/policy.conf`.",
		.parse = option_parse_text,
		.place = PLACE(policy),
	},
	[OPTION_ROOT] = {
		.name = "--root",
		.argument = "DIR",
		.help = "read a tree of sys/ and proc/, such as a sosreport",
		.about = "Read a folder that holds `sys/` and `proc/`, such as an unpacked "
			 "sosreport, in place of this machine.",
		.parse = option_parse_text,
		.place = PLACE(root),
	},
	[OPTION_FROM] = {
		.name = "--from",
		.argument = "FILE",
		.help = "read a report, hwloc or NCCL XML, or lspci output; - is stdin",
		.about = "Read a file in place of this machine: a railhead report, hwloc XML, "
			 "NCCL topology XML, or the output of `lspci -vvv` or `lspci -xxxx`. With "
			 "`-`, read standard input.",
		.parse = option_parse_text,
		.place = PLACE(from),
	},
	[OPTION_REPORT] = {
		.name = "--report",
		.argument = "FILE",
		.help = "a JSON report to write; for status, the one to read",
		.about = "Also write the JSON report to this file. `status` reads the report from "
			 "this file instead.",
		.parse = option_parse_text,
		.place = PLACE(report),
	},
	[OPTION_STATE_DIR] = {
		.name = "--state-dir",
		.argument = "DIR",
		.help = "keep state here (/run/railhead and /var/lib/railhead)",
		.about = "Keep state in this folder, in place of `/run/railhead` and "
			 "`/var/lib/railhead`.",
		.parse = option_parse_text,
		.place = PLACE(state_dir),
	},
	[OPTION_TIMEOUT] = {
		.name = "--timeout",
		.argument = "SECONDS",
		.help = "set every time limit whose own option is not given",
		.about = "Set every time limit at once. The option of a single limit wins over "
			 "this one, in whichever order you give them.",
		.parse = option_parse_positive_seconds,
		.place = PLACE(timeout_ms),
	},
	[OPTION_READ_TIMEOUT] = {
		.name = "--read-timeout",
		.argument = "SECONDS",
		.help = "the time limit for reading the machine (15; 12 in the Slurm hooks)",
		.about = "The time limit for reading the machine once. The Slurm hooks have a "
			 "shorter default, of 12 seconds.",
		.parse = option_parse_positive_seconds,
		.place = PLACE(limits.survey_ms),
		.fallback = 15 * MS_PER_SECOND,
		.follows_timeout = true,
	},
	[OPTION_TOOL_TIMEOUT] = {
		.name = "--tool-timeout",
		.argument = "SECONDS",
		.help = "the time limit for each run of another program (60)",
		.about = "The time limit for each run of another program, such as `mstconfig`. A "
			 "run of perftest gets its own duration, 10 seconds to start, and up to "
			 "50 seconds of this limit.",
		.parse = option_parse_positive_seconds,
		.place = PLACE(limits.tool_ms),
		.fallback = 60 * MS_PER_SECOND,
		.follows_timeout = true,
	},
	[OPTION_LOCK_TIMEOUT] = {
		.name = "--lock-timeout",
		.argument = "SECONDS",
		.help = "how long to wait for another apply or revert to end (60)",
		.about = "How long to wait for another `apply` or `revert` to end.",
		.parse = option_parse_positive_seconds,
		.place = PLACE(limits.lock_ms),
		.fallback = 60 * MS_PER_SECOND,
		.follows_timeout = true,
	},
	[OPTION_IMAGE_TIMEOUT] = {
		.name = "--image-timeout",
		.argument = "SECONDS",
		.help = "the time limit for reading the image (60)",
		.about = "The time limit for reading the image.",
		.parse = option_parse_positive_seconds,
		.place = PLACE(limits.image_ms),
		.fallback = 60 * MS_PER_SECOND,
		.follows_timeout = true,
	},
	[OPTION_PEER_TIMEOUT] = {
		.name = "--peer-timeout",
		.argument = "SECONDS",
		.help = "how long to wait for the other node (300)",
		.about = "How long to wait for the other node.",
		.parse = option_parse_positive_seconds,
		.place = PLACE(limits.peer_ms),
		.fallback = 300 * MS_PER_SECOND,
		.follows_timeout = true,
	},
	[OPTION_VERBOSE] = {
		.name = "--verbose",
		.help = "log each read, with its time and outcome, on standard error",
		.about = "Log each read on standard error: what was read, the address of the "
			 "device, the time that it took and its outcome.",
	},
	[OPTION_JSON] = {
		.name = "--json",
		.help = "print JSON",
		.about = "Print JSON in place of text.",
	},
	[OPTION_HELP] = {
		.name = "--help",
		.help = "print this text",
	},
};
