// SPDX-License-Identifier: GPL-2.0-or-later
/* Which passes run together, and in how much time. */
#include "probes/survey/survey.h"

#include "probes/base/clock.h"
#include "probes/import/sos.h"
#include "probes/survey/sweep.h"

#define STALL_MS 4000
#define SLOW_MS 50

static struct sweep_terms usual_terms(const struct survey *survey, enum pass first, enum pass last)
{
	return (struct sweep_terms){
		.first = first,
		.last = last,
		.stall_ms = MIN(STALL_MS, survey->machine->timeout_ms / 2),
		.slow_ms = SLOW_MS,
		.deadline_ms = survey->deadline_ms,
	};
}

void survey_begin(struct survey *survey, const struct machine *machine, struct node *node,
		  unsigned int wants)
{
	*survey = (struct survey){
		.machine = machine,
		.node = node,
		.questions.wants = wants,
		.deadline_ms = clock_now_ms() + machine->timeout_ms,
	};
}

void survey_take_interest(struct survey *survey, pci_address address, enum interest interest)
{
	const struct function *function = node_find(survey->node, address);

	if (function)
		survey->questions.interest[function - survey->node->functions] = interest;
}

static enum origin origin_of(const struct dir *root)
{
	if (root->live)
		return ORIGIN_LIVE;
	return tree_is_sos_report(root) ? ORIGIN_SOS : ORIGIN_ROOT;
}

int survey_inventory(struct survey *survey, struct error *err)
{
	struct sweep_terms scan = usual_terms(survey, PASS_SCAN, PASS_SCAN);
	struct sweep_terms inventory = usual_terms(survey, PASS_INVENTORY, PASS_ROUTES);
	struct node *node = survey->node;
	int r;

	node->count = 0;
	node->modules = (struct modules){ 0 };
	node->host = (struct host){
		.origin = number_of(origin_of(&survey->machine->root)),
		.unreached_reads = number_of(0),
	};
	r = sweep_run(survey, &scan, err);
	if (r < 0)
		return r;
	/* Half a list is neither sorted nor linked. */
	if (node->host.unidentified.is.lost)
		node->count = 0;
	/* However many devices hang, some time is left for the ports of the others. */
	inventory.deadline_ms -= survey->machine->timeout_ms / 4;
	return sweep_run(survey, &inventory, err);
}

int survey_files(struct survey *survey, struct error *err)
{
	struct sweep_terms terms = usual_terms(survey, PASS_FILES, PASS_FILES);

	return survey->questions.topology_file ? sweep_run(survey, &terms, err) : 0;
}

static void read_ports(const struct survey *survey)
{
	struct sweep_terms terms = usual_terms(survey, PASS_DETAILS, PASS_NETWORK);
	struct survey of_renamed = *survey;
	struct error ignored;

	sweep_run(survey, &terms, &ignored);
	for_each_function(function, survey->node) {
		if (function->kind.value != KIND_NIC)
			continue;
		if (!function->nic.renamed)
			survey_take_interest(&of_renamed, function->address, INTEREST_NONE);
		function->nic.renamed = false;
	}
	sweep_run(&of_renamed, &terms, &ignored);
}

void survey_details(struct survey *survey)
{
	struct sweep_terms terms = usual_terms(survey, PASS_NVML, PASS_NVML);
	int64_t timeout_ms = survey->machine->timeout_ms;
	struct error ignored;

	/* Starting eight GPUs can take over half a minute. */
	terms.stall_ms =
		survey->questions.wants & WANT_GPUS_AWAKE ? 4 * timeout_ms : timeout_ms * 2 / 3;
	terms.deadline_ms = clock_now_ms() + terms.stall_ms;
	terms.meanwhile = read_ports;
	sweep_run(survey, &terms, &ignored);
}

void survey_extras(struct survey *survey)
{
	struct sweep_terms terms = usual_terms(survey, PASS_EXTRAS, PASS_EXTRAS);
	struct error ignored;

	/* hwloc gives no sign of life while it loads, which takes long on a large host. */
	terms.stall_ms = survey->machine->timeout_ms;
	terms.deadline_ms = clock_now_ms() + survey->machine->timeout_ms;
	sweep_run(survey, &terms, &ignored);
}

/* The cables take at most half of the time, as nothing but a warning rests on them. */
void survey_slow_facts(struct survey *survey, int64_t limit_ms)
{
	struct sweep_terms cables = usual_terms(survey, PASS_CABLES, PASS_CABLES);
	struct sweep_terms terms = usual_terms(survey, PASS_NEIGHBOURS, PASS_OTHER_MANAGERS);
	struct error ignored;

	cables.deadline_ms = clock_now_ms() + limit_ms / 2;
	terms.stall_ms = STALL_MS;
	terms.slow_ms = 0;
	terms.deadline_ms = clock_now_ms() + limit_ms;
	sweep_run(survey, &cables, &ignored);
	/* One sweep for each, so that a pass with nothing to ask starts no worker. */
	for (enum pass pass = PASS_NEIGHBOURS; pass <= PASS_OTHER_MANAGERS; pass++) {
		terms.first = terms.last = pass;
		sweep_run(survey, &terms, &ignored);
	}
}
