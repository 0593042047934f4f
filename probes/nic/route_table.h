/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The node's default routes, in every table and form, and which of them ordinary traffic takes. */
#pragma once

#include <net/if.h>

#include "probes/base/dir.h"

#define ROUTE_FILE_LIMIT (16 << 20)

/* One hop of one route. */
struct default_route {
	char netdev[IF_NAMESIZE];
	int family;
	uint32_t table, metric;
	uint8_t prefix, first_byte; /* of the destination, which may be a half of all addresses */
	bool selective;		    /* only some traffic takes it: a VRF's, or one source's */
	bool outranked;		    /* by a better metric */
	bool link_down;
};

struct default_routes {
	struct default_route *list;
	size_t count;
};

int default_routes_read(const struct dir *root, struct default_routes *ret_routes);
void default_routes_free(struct default_routes *routes);

/* One row of a captured /proc/net/route. */
struct route_row {
	char netdev[IF_NAMESIZE];
	uint32_t destination, gateway, flags, metric, mask;
};

bool route_row_parse(char *line, struct route_row *ret_row);
