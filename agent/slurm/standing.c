// SPDX-License-Identifier: GPL-2.0-or-later
#include "agent/slurm/standing.h"

#include "agent/publish/doubts_json.h"
#include "policy/findings/counters.h"

/* The names are stored, and shown in `status --json`: add freely, rename none. */
static const struct {
	const char *name, *text;
	const char *before_time_left;
} words[STANDING_COUNT] = {
	[STANDING_FIT] = { .name = "fit", .text = "" },
	[STANDING_NEW_POLICY] = { .name = "new-policy",
				  .text = "Only the changed policy fails the node.",
				  .before_time_left = "It drains after an apply or a reboot that "
						      "does not fix it, or else in" },
	[STANDING_APPLYING] = { .name = "applying",
				.text = "An apply is running.",
				.before_time_left =
					"The hooks overlook what it can cause for another" },
	[STANDING_OWN_TROUBLE] = { .name = "own-trouble",
				   .text = "railhead could not do its own work, which neither "
					   "drains nor undrains a node." },
	[STANDING_UNCONFIRMED] = { .name = "unconfirmed",
				   .text = "Something could not be read. That drains the node if "
					   "the next check agrees." },
	[STANDING_TRIAL] = { .name = "trial",
			     .text = "The node belongs out of service, but slurm.action is "
				     "\"log\"." },
	[STANDING_BRAKED] = { .name = "braked",
			      .text = "THE BRAKE HOLDS: this node is not ready and stays in "
				      "service, as slurm.max_drained nodes are drained already. "
				      "Look for a cause that they share." },
	[STANDING_UNCOUNTED] = { .name = "uncounted",
				 .text = "THE BRAKE HOLDS: this node is not ready and is left as "
					 "it is, as Slurm gave no count to compare with "
					 "slurm.max_drained." },
	[STANDING_FAULTY] = { .name = "faulty",
			      .text = "It will undrain once the fault is fixed and the node has "
				      "stayed ready for a while." },
	[STANDING_HELD] = { .name = "held",
			    .text = "It will not undrain until the hardware is repaired and you "
				    "run `railhead clear`." },
	[STANDING_FOREIGN] = { .name = "foreign",
			       .text = "The node is down, or someone else has drained it, so "
				       "railhead leaves it alone." },
	[STANDING_NO_ANSWER] = { .name = "no-answer",
				 .text = "scontrol failed; the next check tries again." },
	[STANDING_CLEARED] = { .name = "cleared",
			       .text = "The health hook will undrain the node once it has been "
				       "ready for slurm.resume_after." },
	[STANDING_RECOVERING] = { .name = "recovering",
				  .text = "The fault has gone.",
				  .before_time_left =
					  "If the node stays ready, it will undrain in" },
	[STANDING_LINGERING] = { .name = "lingering",
				 .text = "It will not undrain while the check that drained it "
					 "still warns or cannot be judged, a device has gone "
					 "since, or the rails have "
					 "become slower. If that is as it should be, run `railhead "
					 "clear`." },
	[STANDING_KEPT] = { .name = "kept",
			    .text = "Jobs were running then, so by slurm.keep_busy_drains it will "
				    "not undrain until you run `railhead clear`." },
	[STANDING_SLURM_NEEDS_IT] = { .name = "slurm-needs-it",
				      .text = "It will not undrain while it is down, or Slurm is "
					      "to reboot it or power it down." },
};

const char *standing_name(enum standing standing)
{
	return words[standing].name;
}

enum standing standing_find(const char *name)
{
	for (enum standing standing = 0; standing < STANDING_COUNT; standing++)
		if (text_equal(words[standing].name, name))
			return standing;
	return STANDING_FIT;
}

static int seconds_left(const struct record *record, int now)
{
	return MAX(record->until - now, 0);
}

struct str standing_text(const struct kept_state *kept, int now)
{
	const struct record *record = &kept->record;
	struct str text = str_format("%s", words[record->standing].text);

	if (words[record->standing].before_time_left)
		str_join(&text, " ", "%s %s.", words[record->standing].before_time_left,
			 span_text(seconds_left(record, now)).s);
	return text;
}

struct str held_text(const struct ledger_entry *entry)
{
	const char *check = check_names[entry->site.check];
	struct str text = { "" };

	if (entry->site.address != UNSET)
		text = str_format("%s (%s)", entry->label, address_text(entry->site.address).s);
	if (entry->fatal)
		str_join(&text, ": ", "%s found a fatal error", check);
	else
		str_join(&text, ": ", "%s has drained the node %d time%s", check, entry->drains,
			 plural(entry->drains));
	return text;
}

static json_t *held_to_json(const struct ledger_entry *entry)
{
	json_t *object = site_to_json(entry->site);

	json_put(object, "name", json_text(entry->label));
	json_put(object, "fatal", json_boolean(entry->fatal));
	json_put(object, "drains", json_integer(entry->drains));
	return object;
}

json_t *standing_to_json(const struct kept_state *kept, int now)
{
	const struct record *record = &kept->record;
	json_t *held = must(json_array());
	json_t *object = must(json_pack(
		"{ss so sb so sn sn so}", "standing", standing_name(record->standing), "message",
		json_text(standing_text(kept, now).s), "drained", kept->ledger.drained, "reason",
		json_text(kept->ledger.drained ? kept->ledger.reason.s : NULL), "undrain_in",
		"drain_in", "held", held));

	if (record->standing == STANDING_RECOVERING)
		json_put(object, "undrain_in", json_integer(seconds_left(record, now)));
	if (record->standing == STANDING_NEW_POLICY)
		json_put(object, "drain_in", json_integer(seconds_left(record, now)));
	for_each_ledger_entry(entry, &kept->ledger)
		if (entry->held)
			json_push(held, held_to_json(entry));
	return object;
}
