/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the page share. */
#pragma once

#include <stdio.h>

#include "agent/fleet/print/render.h"

extern const char html_style[];

/* `markup` is written as it is, but for %s, which is escaped, and %z, which is a size_t. */
void html(FILE *page, const char *markup, ...);
void html_hosts(FILE *page, const struct hosts *hosts);
/* A word and a sign as well as a colour, so that it survives a printer. */
void html_status(FILE *page, enum status status, const char *text);
void html_lists(FILE *page, const struct fleet *fleet);
void html_grid(FILE *page, const struct fleet *fleet);
