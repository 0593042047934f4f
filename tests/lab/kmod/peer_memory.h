/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The symbols that the real nvidia_peermem imports; only their names matter here. */
#pragma once

#define NVIDIA_VERSION "550.54.15"

int nvidia_p2p_get_pages(void);
int ib_register_peer_memory_client(void);
void ib_unregister_peer_memory_client(void);
