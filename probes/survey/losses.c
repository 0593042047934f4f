// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/survey/losses.h"

static void mark_facts(const struct read_step *step, const struct block *block, void *owner,
		       struct fact is)
{
	for_each_entry(row, block->rows, block->count)
		if (!(step->reader->flags & REFINES) || fact_at(owner, row)->state == FACT_UNSEEN)
			fact_reset(owner, row, is);
}

static void mark_block(const struct read_step *step, const struct block *block, struct node *node,
		       struct function *function, struct fact is)
{
	switch (block->owner) {
	case OWNER_HOST:
		mark_facts(step, block, &node->host, is);
		break;
	case OWNER_MODULES:
		mark_facts(step, block, &node->modules, is);
		break;
	case OWNER_FUNCTION:
		mark_facts(step, block, function, is);
		break;
	case OWNER_NIC:
		mark_facts(step, block, &function->nic, is);
		break;
	case OWNER_PORT:
		/* How many it has is lost too. */
		function->nic.port_count = 1;
		mark_facts(step, block, &function->nic.ports[0], is);
		break;
	}
}

static void mark_subject(const struct read_step *step, struct node *node, struct function *function,
			 struct fact is)
{
	mark_block(step, step->reader->facts, node, function, is);
	if (step->reader->more_facts)
		mark_block(step, step->reader->more_facts, node, function, is);
}

void card_mark_stalled(struct node *node, const struct function *function, bool is_new)
{
	for_each_function(sibling, node) {
		if (address_card(sibling->address) != address_card(function->address))
			continue;
		sibling->card_stalled = number_of(true);
		sibling->stalls += is_new;
	}
}

static bool shows_network_locked(const struct read_step *step, struct read_result result)
{
	return step->reader == &network_lock_reader && read_hangs(result);
}

void loss_mark(const struct read_step *step, const struct reading *reading,
	       struct read_result result)
{
	struct fact is = { .state = FACT_UNREADABLE, .error = result.error, .lost = true };

	if (shows_network_locked(step, result)) {
		reading->node->host.network_locked = number_of(true);
		return;
	}
	if (!(step->reader->flags & ALL_AT_ONCE))
		mark_subject(step, reading->node, step->function, is);
	for_each_entry(subject, reading->subjects, reading->subject_count)
		mark_subject(step, reading->node, *subject, is);
	if (step->function && read_hangs(result) && !(step->reader->flags & OPTIONAL))
		card_mark_stalled(reading->node, step->function, result.outcome == READ_LOST);
}

struct str read_result_text(struct read_result result, const char *path)
{
	struct str text;

	switch (result.outcome) {
	case READ_STILL_ASLEEP:
		return str_format("did not return in time in an earlier run, and still hangs");
	case READ_CARD_STALLED:
		return str_format("was not made, as another read of the card hangs");
	case READ_NETWORK_LOCKED:
		return str_format("was not made, as the lock of networking is held");
	case READ_LOST:
		text = step_loss_text(result.error);
		if (*path)
			str_join(&text, " ", "(%s)", path);
		text_clean(text.s);
		return text;
	default:
		return str_format("done");
	}
}

static void add_words(struct sentence *list, const char *words)
{
	/* Many subjects may lose a reader for one cause. */
	if (strstr(list->value, words))
		return;
	if (known(*list))
		text_append(list->value, sizeof(list->value), "; %s", words);
	else
		set_text(*list, words);
}

static bool is_the_reads_fault(struct read_result result)
{
	return result.error == STEP_STALLED || result.error == STEP_CRASHED;
}

/* A worker that could not run, or a file that the policy names, says nothing of the node. */
static bool is_railheads_trouble(const struct read_step *step, struct read_result result)
{
	if (step->reader->flags & OPTIONAL || step->of_unjudged_port)
		return false;
	return step->reader->pass == PASS_FILES ||
	       (result.error != STEP_STALLED && result.error != STEP_NOT_REACHED);
}

void loss_tell(struct node *node, const struct read_step *step, struct read_result result,
	       const char *path)
{
	struct host *host = &node->host;
	char words[sizeof(host->lost_reads.value)] = "";

	/* The others follow from a cause that is told once, elsewhere. */
	if (result.outcome != READ_LOST && result.outcome != READ_STILL_ASLEEP)
		return;
	if (result.outcome == READ_STILL_ASLEEP &&
	    (step->reader->tell_loss || !(step->reader->flags & OPTIONAL)))
		node->met_earlier_read = true;
	if (step->reader->tell_loss) {
		step->reader->tell_loss(node, result.error, result.outcome == READ_STILL_ASLEEP);
		return;
	}
	if (shows_network_locked(step, result))
		return;
	if (is_railheads_trouble(step, result))
		host->own_trouble = number_of(true);
	text_append(words, sizeof(words), "a read of %s %s", step->reader->what,
		    read_result_text(result, path).s);
	if (step->reader->flags & OPTIONAL ||
	    (step->of_unjudged_port && !is_the_reads_fault(result)))
		add_words(&host->lost_optional_reads, words);
	else if (result.error == STEP_NOT_REACHED)
		host->unreached_reads = number_of(host->unreached_reads.value + 1);
	else if (!is_the_reads_fault(result))
		add_words(&host->lost_reads,
			  str_format("a worker %s", step_loss_text(result.error).s).s);
	else if (!step->function)
		add_words(&host->lost_reads, words);
	else if (!known(step->function->lost_read))
		set_text(step->function->lost_read, words);
}
