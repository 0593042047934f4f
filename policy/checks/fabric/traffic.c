// SPDX-License-Identifier: GPL-2.0-or-later
/* What `accept` measured. */
#include "policy/findings/acceptance.h"
#include "policy/findings/check.h"
#include "probes/facts/link.h"

/* What is left of a PCIe link after its packets' headers, at best. */
#define PCIE_PAYLOAD_PERCENT 90

/* Returns whether the test gave no figure. One that could not start says nothing of the rail. */
static bool note_if_failed(struct judge *judge, const struct fabric_port *port,
			   struct number figure)
{
	struct str route = acceptance_route_text(&judge->node->host);
	const char *cause = port->function->nic.traffic_failure.value;
	struct finding *finding;

	if (!absent(figure) && !unreadable(figure))
		return false;
	if (absent(figure))
		finding = note(judge, STATUS_FAIL, port->function, "failed its test %s: %s",
			       route.s, cause);
	else
		finding = note(judge, STATUS_UNKNOWN, port->function, "could not be tested %s: %s",
			       route.s, cause);
	contrast(finding, str_format("no figure"), str_format("traffic"));
	if (figure.is.error == ENODEV)
		advise(finding, "CUDA could not use the GPU. Give the job every GPU, and check the "
				"driver and the compute mode with nvidia-smi.");
	else if (unreadable(figure))
		advise(finding,
		       "The two ends did not meet. The TCP ports after --port, three for each "
		       "rail, must be free and open; see also the peer's report.");
	else if (known(judge->node->host.traffic_peer))
		advise(finding,
		       "Check that this rail reaches the same rail of the peer (addresses, "
		       "routes, MTU, partitions), and that both run one perftest version.");
	else
		advise(finding, "Check the locked-memory limit (`ulimit -l`) and the kernel log.");
	return true;
}

static void judge_accept_traffic(struct judge *judge)
{
	const struct host *host = &judge->node->host;

	if (known(host->traffic_failure))
		advise(note(judge, STATUS_UNKNOWN, NULL, "nothing was measured: %s",
			    host->traffic_failure.value),
		       "%s",
		       absent(host->traffic_peer)
			       ? "Install perftest, preferably a build with CUDA."
			       : "Both nodes need perftest, and must reach each other's TCP ports "
				 "from --port on. Start `accept --listen` on one and `accept "
				 "--peer` on the other within --timeout.");
}

/* Returns whether the rail had no test, and notes why. */
static bool note_if_untried(struct judge *judge, const struct fabric_port *port)
{
	const struct nic *nic = &port->function->nic;
	const struct finding *obstacle;

	if (!unseen(nic->traffic_sent) || !unseen(nic->traffic_received))
		return false;
	obstacle = acceptance_obstacle(judge->layout, judge->findings, port);
	if (obstacle)
		note_skip(judge, WHY_TOLD_ELSEWHERE, port->function,
			  "was not measured: the figure would mean nothing until %s passes",
			  check_name(obstacle->check));
	else if (known(nic->bond) && (port_sender(judge->layout, port) != port->function ||
				      port_stands_by_for(judge->layout, port)))
		note_skip(judge, WHY_TOLD_ELSEWHERE, port->function,
			  "has no figure of its own: its bond %s is measured as one",
			  nic->bond.value);
	else if (port_sender(judge->layout, port) != port->function)
		note_skip(judge, WHY_TOLD_ELSEWHERE, port->function,
			  "has no figure of its own: its card's planes are measured as one");
	else if (!known(judge->node->host.traffic_failure))
		advise(note(judge, STATUS_UNKNOWN, port->function, "was not measured: %s",
			    known(nic->traffic_failure) ? nic->traffic_failure.value
							: "it had no test"),
		       "Fix that, or measure with another peer.");
	return true;
}

static struct str figures_text(const struct judge *judge, const struct nic *nic)
{
	struct str text = { "" };

	if (known(nic->traffic_sent))
		str_join(&text, "", "sent %s", rate_text(nic->traffic_sent.value).s);
	if (known(nic->traffic_received))
		str_join(&text, " and ", "received %s", rate_text(nic->traffic_received.value).s);
	str_join(&text, " ", "%s, from %s memory", acceptance_route_text(&judge->node->host).s,
		 nic->traffic_memory.value == MEMORY_GPU ? "GPU" : "host");
	if (known(nic->traffic_path))
		str_join(&text, " ", "by %s", gpu_path_names[nic->traffic_path.value]);
	return text;
}

static void advise_on_slow_rail(const struct judge *judge, const struct nic *nic,
				struct finding *finding)
{
	if (known(judge->node->host.traffic_peer))
		advise(finding,
		       "Run `railhead accept` in loopback on both nodes. If both pass, the "
		       "cause lies between them: a cable, the MTU, QoS, or other traffic.");
	else
		advise(finding,
		       "Make sure that no job is running. Then compare the card's firmware "
		       "settings and the BIOS's with a good node's.");
	if (absent(nic->traffic_cpus))
		advise(finding,
		       "perftest could not be pinned to the rail's CPUs; give it all CPUs.");
}

/* Some cards have a fast link only to their GPU, and a slower one to the host. */
static bool host_path_limits(const struct judge *judge, const struct fabric_port *port,
			     int64_t limit)
{
	if (port->function->nic.traffic_memory.value == MEMORY_GPU ||
	    !rail_gpu(judge->layout, port) ||
	    judge->layout->platform->traits & PLATFORM_NO_GPUDIRECT)
		return false;
	for (const struct function *end = port->function; end; end = function_parent(end)) {
		int64_t megabits = 8 * link_bandwidth(end->gen.value, end->width.value);

		if (megabits && megabits * PCIE_PAYLOAD_PERCENT / 100 < limit)
			return true;
	}
	return false;
}

static void judge_accept_bandwidth(struct judge *judge, const struct fabric_port *port)
{
	const struct nic *nic = &port->function->nic;
	struct number limit = acceptance_limit(judge->layout, port), found = nic_bandwidth(nic);
	struct finding *finding;

	if (note_if_untried(judge, port) || note_if_failed(judge, port, nic->traffic_sent) ||
	    note_if_failed(judge, port, nic->traffic_received))
		return;
	if (!known(limit)) {
		advise(note(judge, STATUS_UNKNOWN, port->function, "%s, and its rate is not known",
			    figures_text(judge, nic).s),
		       "Give `rails.rate` in the policy, or --min-bandwidth in Gb/s.");
	} else if (found.value < limit.value && host_path_limits(judge, port, limit.value)) {
		advise(note(judge, STATUS_UNKNOWN, port->function,
			    "%s, and its PCIe path to the host cannot carry the limit of %s",
			    figures_text(judge, nic).s, rate_text(limit.value).s),
		       "Install a perftest that is built with CUDA%s, or lower --min-bandwidth.",
		       port->dma == port->function ? "" : " and Data Direct");
	} else {
		finding = note(judge, found.value < limit.value ? STATUS_FAIL : STATUS_PASS,
			       port->function, "%s; the limit is %s", figures_text(judge, nic).s,
			       rate_text(limit.value).s);
		contrast(finding, rate_text(found.value), rate_text(limit.value));
		if (found.value < limit.value)
			advise_on_slow_rail(judge, nic, finding);
	}
}

const struct check check_accept_bandwidth = {
	.id = CHECK_accept_bandwidth,
	.judge_node = judge_accept_traffic,
	.judge_port = judge_accept_bandwidth,
	.scope = SCOPE_RAIL,
	.can_fail = true,
	.needs_traffic = true,
	.step = IN_STEP(STEP_TRAFFIC),
	.finds = "Runs only in `accept`. Fails if a rail's test traffic fails, or stays below "
		 "`--min-bandwidth` in either direction. By default that is 95% of the port's "
		 "rate.",
	.reads = "The average that `ib_write_bw` measures. The traffic comes from GPU memory if "
		 "perftest supports that.",
	.matters = "A rail can pass every other check and still carry a fraction of its rate.",
	.mend = "Measure again in loopback. If that passes, look at the other node, the cables "
		"and the switches. If it fails, look at the card, its firmware settings and the "
		"BIOS.",
};

static void judge_accept_latency(struct judge *judge, const struct fabric_port *port)
{
	struct number found = port->function->nic.traffic_latency;
	struct number limit = judge->node->host.most_latency;
	bool slow = known(limit) && found.value > limit.value;
	struct str wanted = { "" }, remark = str_format("no limit was given");
	struct finding *finding;

	if (note_if_failed(judge, port, found) || !known(found))
		return;
	if (known(limit)) {
		wanted = latency_text(limit.value);
		remark = str_format("the limit is %s", wanted.s);
	}
	finding = note(judge, slow ? STATUS_FAIL : STATUS_PASS, port->function,
		       "has a latency of %s %s; %s", latency_text(found.value).s,
		       acceptance_route_text(&judge->node->host).s, remark.s);
	contrast(finding, latency_text(found.value), wanted);
	if (slow)
		advise(finding, "Check with `railhead fleet` that the rail is cabled to the right "
				"switch, and that the BIOS does not save power.");
}

const struct check check_accept_latency = {
	.id = CHECK_accept_latency,
	.judge_port = judge_accept_latency,
	.scope = SCOPE_RAIL,
	.can_fail = true,
	.needs_traffic = true,
	.step = IN_STEP(STEP_TRAFFIC),
	.finds = "Runs only in `accept`. Fails if the latency test fails, or measures more than "
		 "`--max-latency`. Without that option, the latency is only recorded.",
	.reads = "The median that `ib_write_lat` measures, from host memory.",
	.matters = "A collective operation on small messages waits for the slowest rail.",
	.mend = "Look for a longer path through the switches, and for power saving in the "
		"BIOS.",
};

static void judge_accept_errors(struct judge *judge, const struct fabric_port *port)
{
	const struct nic *nic = &port->function->nic;
	const struct sentence *risen =
		known(nic->traffic_errors) ? &nic->traffic_errors : &nic->traffic_retries;
	struct finding *finding;

	if ((!known(nic_bandwidth(nic)) && !known(*risen)) ||
	    note_if_unread(judge, port->function, nic->traffic_errors.is, "its error counters"))
		return;
	if (!known(nic->traffic_errors) && known(nic->saturated)) {
		advise(note(judge, STATUS_UNKNOWN, port->function,
			    "has counters that could not rise, as they are saturated: %s",
			    nic->saturated.value),
		       "Reset them (`perfquery -R`), and measure again.");
		return;
	}
	if (!known(*risen)) {
		note(judge, STATUS_PASS, port->function, "had no error during the traffic");
		return;
	}
	if (known(nic->traffic_errors)) {
		finding = note(judge, STATUS_FAIL, port->function,
			       "had errors during the traffic: %s", risen->value);
		advise(finding,
		       "Clean and reseat the cable at both ends, then replace it. For PCIe "
		       "errors, reseat the card and its riser.");
	} else {
		finding = note(judge, STATUS_WARN, port->function,
			       "had to retry during the traffic: %s", risen->value);
		advise(finding, "Packets were lost or replayed. Check PFC and ECN on the switches; "
				"for PCIe errors, reseat the card and its riser.");
	}
	contrast(finding, str_format("%s", risen->value), str_format("no rise"));
}

const struct check check_accept_errors = {
	.id = CHECK_accept_errors,
	.judge_port = judge_accept_errors,
	.scope = SCOPE_RAIL,
	.can_fail = true,
	.needs_traffic = true,
	.step = IN_STEP(STEP_ERRORS),
	.finds = "Runs only in `accept`. Fails if an error counter of a port, or of its PCIe "
		 "path, rose during the test traffic. Warns of packets that had to be sent again, "
		 "and of correctable PCIe errors.",
	.reads = "The port's `counters` and `hw_counters`, the interface's CRC errors and link "
		 "losses, and the PCIe error (AER) counters above the card and its GPU. Each is "
		 "read before and after the test.",
	.matters = "A weak cable shows no errors while the link is idle.",
	.mend = "Clean and reseat the cable. If the errors go on, replace it.",
};
