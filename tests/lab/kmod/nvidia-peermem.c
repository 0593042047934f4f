// SPDX-License-Identifier: GPL-2.0-or-later
/* The stand-in for nvidia_peermem. STUB is what NVIDIA's build yields without OFED's symbols. */
#include <linux/module.h>

#include "peer_memory.h"

static int __init peermem_init(void)
{
#ifdef STUB
	return -EINVAL;
#else
	return nvidia_p2p_get_pages() ?: ib_register_peer_memory_client();
#endif
}

static void __exit peermem_exit(void)
{
#ifndef STUB
	ib_unregister_peer_memory_client();
#endif
}

module_init(peermem_init);
module_exit(peermem_exit);
MODULE_VERSION(NVIDIA_VERSION);
MODULE_LICENSE("GPL");
