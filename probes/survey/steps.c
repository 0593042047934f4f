// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/survey/steps.h"

struct plan {
	const struct survey *survey;
	struct read_steps *steps;
	enum pass pass;
	enum step_order order; /* of the next step */
	bool lock_tested;
};

static enum interest interest_in(const struct survey *survey, const struct function *function)
{
	return survey->questions.interest[function - survey->node->functions];
}

static bool is_port_within(const struct survey *survey, const struct function *function,
			   enum interest least)
{
	return interest_in(survey, function) >= least && function_answers(function);
}

static bool is_subject(const struct survey *survey, const struct reader *reader,
		       const struct function *function)
{
	switch (reader->subject) {
	case THE_NODE:
		return false;
	case EACH_FUNCTION:
		return true;
	case EACH_GPU:
		return function->kind.value == KIND_GPU;
	case EACH_NIC:
		return function->kind.value == KIND_NIC;
	case EACH_PORT:
		return is_port_within(survey, function, INTEREST_PORT);
	case EACH_JUDGED_PORT:
		return is_port_within(survey, function, INTEREST_JUDGED_PORT);
	case EACH_RAIL:
		return is_port_within(survey, function, INTEREST_RAIL);
	}
	return false;
}

static bool applies(const struct reader *reader, struct reading reading, struct function *function)
{
	reading.function = function;
	return !reader->applies || reader->applies(&reading);
}

bool step_prepare(const struct survey *survey, const struct read_step *step,
		  struct reading *ret_reading)
{
	const struct reader *reader = step->reader;

	*ret_reading = (struct reading){
		.machine = survey->machine,
		.root = &survey->machine->root,
		.questions = &survey->questions,
		.node = survey->node,
		.function = step->function,
	};
	if (!(reader->flags & ALL_AT_ONCE))
		return applies(reader, *ret_reading, step->function);
	for_each_function(function, survey->node)
		if (is_subject(survey, reader, function) && applies(reader, *ret_reading, function))
			append(ret_reading->subjects, ret_reading->subject_count, function);
	return ret_reading->subject_count > 0;
}

static bool is_wanted(const struct plan *plan, const struct reader *reader)
{
	if (reader->pass != plan->pass)
		return false;
	if (reader->flags & LIVE_ONLY && !plan->survey->machine->root.live)
		return false;
	if (plan->survey->node->host.origin.value == ORIGIN_SOS && !(reader->flags & SOS_TOO))
		return false;
	return !reader->needs || reader->needs & plan->survey->questions.wants;
}

static void start_lane(struct plan *plan)
{
	bool one_at_a_time = plan->pass == PASS_ROUTES || plan->pass == PASS_NETWORK ||
			     plan->pass == PASS_CABLES;

	if (plan->order == IN_SAME_LANE && !one_at_a_time)
		plan->order = IN_NEW_LANE;
}

static void add_step(struct plan *plan, struct read_step step)
{
	step.order = plan->order;
	step.of_unjudged_port =
		step.function && interest_in(plan->survey, step.function) == INTEREST_PORT;
	append(plan->steps->list, plan->steps->count, step);
	plan->order = IN_SAME_LANE;
}

/* The lock is tested before its first user, and again after any of them has stalled. */
static void add_reader(struct plan *plan, const struct reader *reader, struct function *function)
{
	bool locks = reader->flags & TAKES_NETWORK_LOCK && plan->survey->machine->root.live;

	if (locks && !plan->lock_tested)
		add_step(plan, (struct read_step){ .reader = &network_lock_reader });
	plan->lock_tested |= locks;
	add_step(plan, (struct read_step){ .reader = reader, .function = function });
	if (locks)
		add_step(plan, (struct read_step){ .reader = &network_lock_reader,
						   .only_after_stall = true });
}

static bool has_subject(const struct survey *survey, const struct reader *reader)
{
	for_each_function(function, survey->node)
		if (is_subject(survey, reader, function))
			return true;
	return false;
}

static void plan_node(struct plan *plan)
{
	for_each_reader(entry) {
		const struct reader *reader = *entry;

		if (!is_wanted(plan, reader))
			continue;
		if (reader->subject == THE_NODE ||
		    (reader->flags & ALL_AT_ONCE && has_subject(plan->survey, reader))) {
			start_lane(plan);
			add_reader(plan, reader, NULL);
		}
	}
}

static void plan_card(struct plan *plan, struct function *first, size_t count)
{
	start_lane(plan);
	for_each_entry(function, first, count)
		for_each_reader(reader)
			if (is_wanted(plan, *reader) && !((*reader)->flags & ALL_AT_ONCE) &&
			    is_subject(plan->survey, *reader, function))
				add_reader(plan, *reader, function);
}

static void plan_cards(struct plan *plan, bool judged)
{
	struct node *node = plan->survey->node;

	for (size_t first = 0, end = 0; first < node->count; first = end) {
		pci_address card = address_card(node->functions[first].address);
		bool has_judged_port = false;

		for (; end < node->count && address_card(node->functions[end].address) == card;
		     end++)
			has_judged_port |= interest_in(plan->survey, &node->functions[end]) >=
					   INTEREST_JUDGED_PORT;
		if (has_judged_port == judged)
			plan_card(plan, &node->functions[first], end - first);
	}
}

void steps_plan(const struct survey *survey, const struct sweep_terms *terms,
		struct read_steps *ret_steps)
{
	*ret_steps = (struct read_steps){ 0 };
	for (enum pass pass = terms->first; pass <= terms->last; pass++) {
		struct plan plan = {
			.survey = survey, .steps = ret_steps, .pass = pass, .order = AFTER_ALL_LANES
		};

		plan_node(&plan);
		/* The judged ports go first, in case another uses up the time. */
		plan_cards(&plan, true);
		plan_cards(&plan, false);
	}
}
