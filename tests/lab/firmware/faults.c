// SPDX-License-Identifier: GPL-2.0-or-later
/* What the knobs do to a command, whether the driver or a tool sent it. */
#include <linux/rtnetlink.h>
#include <linux/sched/signal.h>

#include "card.h"

static bool hits(const char *knob, const char *name)
{
	return !strcmp(knob, name) || !strcmp(knob, "all");
}

unsigned long command_delay(struct card *card, const char *name)
{
	return hits(card->knobs.slow, name) ? msecs_to_jiffies(card->knobs.slow_ms) : 0;
}

static void tally(struct card *card, const char *name)
{
	int i = 0;

	while (i < MAX_TALLIES - 1 && card->tallies[i].count && strcmp(card->tallies[i].name, name))
		i++;
	strscpy(card->tallies[i].name, name, NAME_SIZE);
	card->tallies[i].count++;
	card->knobs.locked_commands += rtnl_is_locked();
	if (strstr(name, ".write") || str_has_prefix(name, "MODIFY_CONG_"))
		card->knobs.writes++;
}

/* Counts down the commands that a fault lets pass first. */
static bool is_due(u32 *skip)
{
	if (!*skip)
		return true;
	--*skip;
	return false;
}

/* A whole process group gets it, since the sender may be a forked worker. */
static void send_signal(struct knobs *knobs)
{
	struct pid *group = find_get_pid(knobs->signal_group);

	knobs->signal_at[0] = '\0';
	kill_pgrp(group, knobs->signal, 1);
	put_pid(group);
}

enum fate command_admit(struct card *card, const char *name)
{
	struct knobs *knobs = &card->knobs;

	tally(card, name);
	if (hits(knobs->signal_at, name) && is_due(&knobs->signal_skip))
		send_signal(knobs);
	if (hits(knobs->ignore, name))
		return FATE_IGNORE;
	if (!hits(knobs->refuse, name) || !is_due(&knobs->refuse_skip))
		return FATE_RUN;
	if (knobs->refuse_count && !--knobs->refuse_count)
		knobs->refuse[0] = '\0';
	return FATE_REFUSE;
}
