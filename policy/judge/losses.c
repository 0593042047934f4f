// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/judge/losses.h"

#include "policy/findings/check.h"

void finding_doubt_roles(struct finding *finding)
{
	if (!finding->check->rests_on_pairs ||
	    (finding->status != STATUS_WARN && finding->status != STATUS_FAIL))
		return;
	finding->status = STATUS_UNKNOWN;
	finding->follows_loss = true;
	text_append(finding->message, sizeof(finding->message),
		    ", if railhead picked the right rails; it could not read all that it needs to "
		    "be sure");
}

static bool loss_blocks(const struct findings *findings)
{
	for_each_finding(finding, findings)
		if (finding->tells_loss && finding->blocks)
			return true;
	return false;
}

/* The check that tells of a device's lost read has nothing to add unless it found a fault. */
static bool adds_nothing(const struct finding *finding, const struct finding *before)
{
	if (!before->tells_loss || before->check != finding->check ||
	    before->subject != finding->subject)
		return false;
	return finding->follows_loss || finding->status <= STATUS_SKIP;
}

void findings_tell_losses_once(struct findings *findings)
{
	size_t kept = 0;

	/* With `--only`, or a policy that turns a check down, nothing else may stand for them. */
	if (!loss_blocks(findings))
		return;
	for_each_finding(finding, findings) {
		if (kept && adds_nothing(finding, &findings->list[kept - 1])) {
			free(finding->advice);
			continue;
		}
		if (finding->follows_loss) {
			finding->status = STATUS_SKIP;
			finding->why = WHY_TOLD_ELSEWHERE;
			finding->blocks = false;
			finding->advice[0] = '\0';
		}
		findings->list[kept++] = *finding;
	}
	findings->count = kept;
}
