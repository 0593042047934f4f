/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the checks of a port's RoCE settings share. */
#pragma once

#include "policy/findings/check.h"
#include "policy/settings/settings.h"

/* The comparisons of several settings of one port, which make one finding. */
struct setting_tally {
	struct str found, wanted, unread_title;
	struct fact unread;
	size_t asked, read, absent;
};

void tally_add(struct setting_tally *tally, const struct judge *judge,
	       const struct function *function, const struct setting *setting);
struct setting_tally tally_group(const struct judge *judge, const struct function *function,
				 enum setting_group group);
/* Returns the finding where settings differ, for the advice, and otherwise NULL. */
struct finding *note_tally(struct judge *judge, const struct function *function,
			   const struct setting_tally *tally, enum status if_different,
			   const char *what);
/* `finding` may be NULL. */
void advise_apply(const struct judge *judge, struct finding *finding);
/* Notes a port whose settings are not this host's or not known, and returns whether it was. */
bool note_if_out_of_reach(struct judge *judge, const struct function *function);
