/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of nic.count that says where a GPU's missing card may have gone. */
#pragma once

#include "policy/findings/check.h"

/* Names the empty slots beside the GPU, and the cards that may be in a wrong one. */
void advise_on_lost_card(const struct layout *layout, const struct gpu *gpu,
			 struct finding *finding);
