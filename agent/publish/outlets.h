/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files in other programs' folders that follow the published report: metrics and labels. */
#pragma once

#include "agent/publish/admission.h"

/* These only complain when they fail. A file that cannot be replaced is removed. */
void outlets_write(const struct session *session, const struct admission *admission);
void outlets_remove(const struct session *session);
void outlets_remove_labels(const struct session *session);
