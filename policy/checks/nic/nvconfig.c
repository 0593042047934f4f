// SPDX-License-Identifier: GPL-2.0-or-later
/* The settings in a rail's firmware, against those that the policy pins. */
#include <inttypes.h>

#include "policy/findings/check.h"
#include "policy/findings/counters.h"

/* Each is a list such as "ATS_ENABLED=1 NUM_OF_VFS=8". */
struct differences {
	struct str found, wanted; /* of those that run with another value */
	struct str next;	  /* those that the next boot would make wrong */
	struct str to_store;	  /* what it takes to have all of them right after that boot */
	struct str unread, misspelt, not_offered; /* names */
};

static void add_setting(struct str *list, const char *name, int64_t value)
{
	str_join(list, " ", "%s=%" PRId64, name, value);
}

static void compare_pin(const struct nic *nic, const struct named_number *pin,
			struct differences *differences)
{
	int64_t now = nvconfig_find(&nic->nvconfig, pin->name);
	int64_t next = nvconfig_find(&nic->nvconfig_next, pin->name);

	if (now == NVCONFIG_NOT_OFFERED)
		str_join(&differences->not_offered, ", ", "%s", pin->name);
	else if (now == NVCONFIG_NO_SUCH_NAME)
		str_join(&differences->misspelt, ", ", "%s", pin->name);
	else if (now < 0)
		str_join(&differences->unread, ", ", "%s", pin->name);
	if (now < 0)
		return;
	if (next < 0)
		next = now;
	if (next != pin->value)
		add_setting(&differences->to_store, pin->name, pin->value);
	if (now != pin->value) {
		add_setting(&differences->found, pin->name, now);
		add_setting(&differences->wanted, pin->name, pin->value);
	} else if (next != pin->value) {
		add_setting(&differences->next, pin->name, next);
	}
}

static void advise_storing(struct finding *finding, const struct differences *differences)
{
	advise(finding, "Run `mstconfig -y -d %s set %s`.",
	       address_text(address_card(finding->subject->address)).s, differences->to_store.s);
}

static void note_wrong(struct judge *judge, const struct function *function,
		       const struct differences *differences)
{
	struct finding *finding =
		note(judge, STATUS_FAIL, function,
		     "runs with the firmware setting %s (wanted: %s)%s", differences->found.s,
		     differences->wanted.s, age_text(function->nic.nvconfig_age).s);

	contrast(finding, differences->found, differences->wanted);
	finding->awaits_reboot = !differences->to_store.s[0];
	if (finding->awaits_reboot) {
		advise(finding, "The wanted value is stored. Reboot the node to load it.");
		return;
	}
	advise_storing(finding, differences);
	advise(finding, "Then reboot the node.");
}

static void note_coming(struct judge *judge, const struct function *function,
			const struct differences *differences)
{
	struct finding *finding = note(judge, STATUS_WARN, function,
				       "will have the firmware setting %s after a reboot%s",
				       differences->next.s, age_text(function->nic.nvconfig_age).s);

	contrast(finding, differences->next, differences->to_store);
	advise_storing(finding, differences);
	advise(finding, "Then run `railhead apply`, which reads the settings again.");
}

/* A tool that is missing, or locked out by another, says nothing against the card. */
static void note_failure(struct judge *judge, const struct function *function)
{
	struct finding *finding =
		note(judge, STATUS_UNKNOWN, function, "has no reading of its firmware settings: %s",
		     function->nic.nvconfig_error.value);

	finding->could_only_warn = finding->own_trouble = true;
	advise(finding, "When that is fixed, run `railhead apply` to read them again.");
}

static void judge_nic_nvconfig(struct judge *judge, const struct fabric_port *port)
{
	const struct function *function = port->function;
	const struct policy *policy = judge->policy;
	struct differences differences = { 0 };

	if (!policy->nvconfig_count || !function_has_nvconfig(function))
		return;
	if (unreadable(function->nic.nvconfig)) {
		note_failure(judge, function);
		return;
	}
	for_each_entry(pin, policy->nvconfig, policy->nvconfig_count)
		compare_pin(&function->nic, pin, &differences);
	if (differences.found.s[0])
		note_wrong(judge, function, &differences);
	else if (differences.next.s[0])
		note_coming(judge, function, &differences);
	else if (differences.misspelt.s[0])
		advise(note(judge, STATUS_WARN, function,
			    "is not judged in full: the firmware tool knows no setting %s",
			    differences.misspelt.s),
		       "Correct the name in `rails.nvconfig`, or upgrade mstflint.");
	else if (differences.unread.s[0])
		note_skip(judge, WHY_NOT_ASKED, function,
			  "is not judged: %s has not been read; `railhead apply` reads it",
			  differences.unread.s);
	else if (differences.not_offered.s[0])
		note_skip(judge, WHY_NOT_APPLICABLE, function,
			  "is not judged in full: its firmware does not offer %s",
			  differences.not_offered.s);
	else
		note(judge, STATUS_PASS, function, "has the policy's firmware settings%s",
		     age_text(function->nic.nvconfig_age).s);
}

const struct check check_nic_nvconfig = {
	.id = CHECK_nic_nvconfig,
	.judge_port = judge_nic_nvconfig,
	.scope = SCOPE_RAIL,
	.can_fail = true,
	.finds = "Fails if a rail's firmware settings differ from those in `rails.nvconfig`. "
		 "Warns if they will differ after the next boot.",
	.reads = "The output of mstconfig. railhead runs it in `apply`, and so at each boot, and "
		 "when you run `check --periodic` by hand. Other runs use what those found.",
	.matters = "A replacement card comes with the factory's settings. Some of those, such as "
		   "ATS_ENABLED, can slow GPUDirect.",
	.mend = "Store the value with `mstconfig`, and reboot. railhead itself writes only the "
		"link type.",
};
