// SPDX-License-Identifier: GPL-2.0-or-later
/* Running the checks of an image, for the whole and for each kernel. */
#include "policy/judge/judge.h"

static void judge_kernel(struct judge *judge, bool boots, enum weight weight)
{
	struct findings *findings = judge->findings;
	size_t first = findings->count;

	judge->check->judge_kernel(judge);
	for_each_entry(finding, findings->list + first, findings->count - first) {
		struct finding plain = *finding;

		finding->kernel = judge->kernel->release.value;
		finding->message[0] = '\0';
		text_append(finding->message, sizeof(finding->message), "%s%s: %s", finding->kernel,
			    boots ? "" : " (not the default)", plain.message);
		finding_weigh(finding, boots ? weight : WEIGHT_ONLY_WARNS);
		if (!boots && finding->advice[0])
			advise(finding, "Or remove this kernel from the image.");
	}
}

static void run_check(struct judge *judge, bool all_boot, enum weight weight)
{
	const struct image *image = judge->image;
	struct findings *findings = judge->findings;
	size_t first = findings->count;

	if (judge->check->judge_node)
		judge->check->judge_node(judge);
	for (size_t i = first; i < findings->count; i++)
		finding_weigh(&findings->list[i], weight);
	for_each_entry(kernel, image->kernels, image->kernel_count) {
		bool boots = text_equal(kernel->release.value, image->default_release.value);

		judge->kernel = kernel;
		if (judge->check->judge_kernel)
			judge_kernel(judge, all_boot || boots, weight);
	}
	if (findings->count == first)
		note_skip(judge, WHY_NOT_APPLICABLE, NULL, "the image has no kernel");
}

void image_judge(const struct image *image, const struct policy *policy, bool all_boot,
		 struct findings *findings)
{
	struct judge judge = { .policy = policy, .findings = findings, .image = image };

	findings_free(findings);
	for (enum check_id id = FIRST_IMAGE_CHECK; id < CHECK_COUNT; id++) {
		judge.check = checks[id];
		if (policy->checks_off.has[id])
			note_skip(&judge, WHY_TURNED_OFF, NULL, "the policy turns it off");
		else
			run_check(&judge, all_boot, policy_weight(policy, id));
	}
	findings_conclude(findings, str_format("%s, %zu kernel%s", image->system.value,
					       image->kernel_count, plural(image->kernel_count)));
}
