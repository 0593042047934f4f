/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job on the host sends from: each rail's address, and whether NCCL can use it. Pure. */
#pragma once

#include "policy/roles/ports.h"
#include "probes/facts/ip.h"

/* The address of the rail's GID, with its subnet's length where the source tells it. */
bool rail_address(const struct layout *layout, const struct fabric_port *rail,
		  struct ip *ret_address);
/* Whether that address is in 169.254.0.0/16, which an interface takes when it is given none. */
bool rail_is_link_local(const struct layout *layout, const struct fabric_port *rail);
/* Whether it has no other address either, while most rails were given one. */
bool rail_was_given_no_address(const struct layout *layout, const struct fabric_port *rail);
/* Whether both send through one RDMA device, interface or bond, and so have one address. */
bool rails_send_as_one(const struct layout *layout, const struct fabric_port *a,
		       const struct fabric_port *b);

bool port_may_be_active(const struct port *port);
/* Why no traffic can pass, or NULL. A rail that is only slow stays, as its peers expect it. */
const char *rail_obstacle(const struct layout *layout, const struct fabric_port *rail);
