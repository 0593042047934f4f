// SPDX-License-Identifier: GPL-2.0-or-later
/* host.nccl. It only warns, since a job's environment overrides the file. */
#include "policy/checks/host/nccl_values.h"

static const struct {
	const char *fault, *advice;
} slips[] = {
	[SLIP_EXPORT] = { "starts with \"export\", so NCCL ignores it",
			  "Write it as NAME=value, with no \"export\" and no quotes." },
	[SLIP_SPACE] = { "has white space beside the name, so NCCL ignores it",
			 "Write it as NAME=value, from the first column." },
	[SLIP_BYTE_ORDER] = { "starts with a byte order mark, so NCCL ignores it",
			      "Save the file as UTF-8 without that mark." },
	[SLIP_UTF16] = { "is in UTF-16, so NCCL ignores the whole file",
			 "Save the file as UTF-8 without a byte order mark." },
	[SLIP_QUOTES] = { "has quotes, which NCCL takes for part of the value",
			  "Remove the quotes." },
	[SLIP_NO_NUMBER] = { "has a value that is not a number, which NCCL takes for 0",
			     "Write a number." },
	[SLIP_TRAILER] = { "has a space or a comment, which NCCL takes for part of the value",
			   "Remove the spaces, and give a comment a line of its own." },
	[SLIP_CARRIAGE_RETURN] = { "has a carriage return, which NCCL can take for part of the "
				   "line",
				   "Save the file with Unix line ends." },
	[SLIP_REPEATED] = { "sets the variable again, and NCCL keeps the first value",
			    "Keep only one of the two lines." },
};

static struct str slip_text(const struct host *host)
{
	struct str variable = str_format(" (%s)", host->nccl_slip_variable.value);

	return str_format("%d of /etc/nccl.conf%s %s", (int)host->nccl_slip_line.value,
			  known(host->nccl_slip_variable) ? variable.s : "",
			  slips[host->nccl_slip.value].fault);
}

/* It judges NCCL_IB_TC, and so also tells of a file that cannot be read. */
static bool roce_tos_complains(const struct judge *judge)
{
	for_each_finding(finding, judge->findings)
		if (finding->check->id == CHECK_roce_tos && !finding->subject &&
		    finding->status >= STATUS_WARN)
			return true;
	return false;
}

/* A slip in a line whose value is a finding is that finding's likely cause, and no second one. */
static void judge_lines(struct judge *judge)
{
	const struct host *host = &judge->node->host;
	const char *slipped = host->nccl_slip_variable.value;
	bool slip_untold = known(host->nccl_slip) &&
			   !(text_equal(slipped, "NCCL_IB_TC") && roce_tos_complains(judge));

	for (const struct nccl_variable *variable = nccl_variables; variable->name; variable++) {
		struct finding *finding = variable->judge(judge);

		if (finding && slip_untold && text_equal(variable->name, slipped)) {
			advise(finding, "Line %s.", slip_text(host).s);
			slip_untold = false;
		}
	}
	if (slip_untold)
		advise(note(judge, STATUS_WARN, NULL, "line %s", slip_text(host).s), "%s",
		       slips[host->nccl_slip.value].advice);
}

/* The first of the facts that were needed and could not be read, or one that is unseen. */
static struct fact first_unreadable(const struct layout *layout)
{
	const struct host *host = &layout->node->host;
	const struct number *facts[] = { &host->nccl_conf, &host->nccl_socket_found,
					 &host->nccl_topo_file_found };

	for_each_row(fact, facts)
		if (unreadable(**fact))
			return (*fact)->is;
	for_each_rail(rail, layout)
		if (known(host->nccl_gid_index) && unreadable(rail->function->nic.nccl_gid))
			return rail->function->nic.nccl_gid.is;
	return (struct fact){ 0 };
}

static void note_unread(struct judge *judge, struct fact is)
{
	bool is_the_file = unreadable(judge->node->host.nccl_conf);
	const char *what = is_the_file ? "/etc/nccl.conf" : "what /etc/nccl.conf names";

	if (!judge->policy->checks_fail.has[CHECK_host_nccl] &&
	    (is.lost || (is_the_file && roce_tos_complains(judge))))
		note_skip(judge, WHY_TOLD_ELSEWHERE, NULL, "%s could not be read", what);
	else
		note_if_unread(judge, NULL, is, what);
}

static void judge_host_nccl(struct judge *judge)
{
	struct number file = judge->node->host.nccl_conf;
	struct fact unread = first_unreadable(judge->layout);
	size_t before = judge->findings->count;

	if (!judge->layout->gpu_count || !judge->layout->rail_count)
		return;
	if (unseen(file)) {
		note_if_unread(judge, NULL, file.is, "/etc/nccl.conf");
		return;
	}
	if (known(file))
		judge_lines(judge);
	if (unread.state)
		note_unread(judge, unread);
	if (judge->findings->count == before)
		note(judge, STATUS_PASS, NULL, "%s; a job's own settings are not seen",
		     known(file) ? "/etc/nccl.conf keeps RDMA, GPUDirect and the rails in use"
				 : "there is no /etc/nccl.conf");
}

const struct check check_host_nccl = {
	.id = CHECK_host_nccl,
	.judge_node = judge_host_nccl,
	.finds = "Warns if /etc/nccl.conf turns RDMA or GPUDirect off, leaves out a rail, or "
		 "selects a port that is not a rail. Warns if it names a GID that cannot be used, "
		 "a traffic class without PFC, or an interface or topology file that does not "
		 "exist. Also warns of a line that NCCL reads differently from how it was meant.",
	.reads = "/etc/nccl.conf, as NCCL reads it. railhead cannot see a job's environment, its "
		 "~/.nccl.conf or a container's file, which all take precedence.",
	.matters = "NCCL falls back to TCP or to fewer rails without a warning, so the job runs, "
		   "but slowly.",
	.mend = "Correct or remove the line. Write NAME=value, with no `export`, spaces or "
		"quotes. If two lines set the same variable, the first one counts.",
};
