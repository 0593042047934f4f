// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/image/sqlite.h"

#include <dlfcn.h>
#include <stddef.h>

const struct sqlite *sqlite_load(void)
{
	static struct sqlite sqlite;
	void *library = dlopen(SQLITE_LIBRARY, RTLD_NOW);

#define RESOLVE(name)                                                      \
	if (!library || !(sqlite.name = dlsym(library, "sqlite3_" #name))) \
		return NULL;
	SQLITE_CALLS(RESOLVE)
#undef RESOLVE
	return &sqlite;
}
