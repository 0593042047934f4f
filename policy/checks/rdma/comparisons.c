// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/checks/rdma/comparisons.h"

#include "probes/facts/models.h"

void tally_add(struct setting_tally *tally, const struct judge *judge,
	       const struct function *function, const struct setting *setting)
{
	struct comparison comparison = setting_compare(setting, judge->layout, function);
	const char *title = setting->short_title ?: setting->title;

	if (!comparison.asked)
		return;
	tally->asked++;
	tally->read += known(comparison);
	tally->absent += absent(comparison);
	if (unreadable(comparison) && !tally->unread.state) {
		tally->unread = comparison.is;
		tally->unread_title = str_format("its %s", setting->title);
	}
	if (!comparison.differs)
		return;
	str_join(&tally->found, "; ", "%s %s", title,
		 setting_text_beside(setting, &comparison.found, &comparison.wanted).s);
	str_join(&tally->wanted, "; ", "%s %s", title,
		 setting_text_beside(setting, &comparison.wanted, &comparison.found).s);
}

struct setting_tally tally_group(const struct judge *judge, const struct function *function,
				 enum setting_group group)
{
	struct setting_tally tally = { 0 };

	for_each_setting(setting)
		if (setting->group == group)
			tally_add(&tally, judge, function, setting);
	return tally;
}

struct finding *note_tally(struct judge *judge, const struct function *function,
			   const struct setting_tally *tally, enum status if_different,
			   const char *what)
{
	struct finding *finding = NULL;

	if (tally->found.s[0]) {
		finding = note(judge, if_different, function, "has %s (wanted: %s)", tally->found.s,
			       tally->wanted.s);
		contrast(finding, tally->found, tally->wanted);
	} else if (tally->unread.state) {
		note_if_unread(judge, function, tally->unread, tally->unread_title.s);
	} else if (!tally->read) {
		note_if_unread(judge, function, tally->unread, what);
	} else {
		note(judge, STATUS_PASS, function, "has %s as wanted", what);
	}
	return finding;
}

void advise_apply(const struct judge *judge, struct finding *finding)
{
	if (!finding)
		return;
	if (set_holds(judge->policy->fix, FIX_ROCE))
		advise(finding, "`railhead apply` sets it, or says why it cannot.");
	else
		advise(finding, "Correct it where it is configured, or add \"roce\" to `fix` and "
				"run `railhead apply`.");
	if (is_true(judge->node->host.lldpad))
		advise(finding, "lldpad is running and may undo it: stop it, or turn DCB off for "
				"the rails in lldptool.");
}

bool note_if_out_of_reach(struct judge *judge, const struct function *function)
{
	if (judge->layout->guest)
		note(judge, STATUS_SKIP, function,
		     "is not judged: in a virtual machine, the host sets up the port");
	else if (function->vendor.value != VENDOR_MELLANOX)
		note(judge, STATUS_SKIP, function,
		     "is not judged: railhead knows these settings only on NVIDIA NICs");
	else
		return note_if_lent(judge, function, "its settings");
	return true;
}
