// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/base/libraries.h"

#include <dlfcn.h>
#include <string.h>

struct kmod_calls libkmod;
struct sqlite_calls libsqlite;
struct systemd_calls libsystemd;
struct verbs_calls libibverbs;
struct mad_calls libibmad;

/* Calls are found as if the library were linked, so that LD_PRELOAD works as it does for a job. */
#define OPEN(soname) dlopen(soname, RTLD_NOW | RTLD_GLOBAL)
#define FIND(prefix, name) dlsym(RTLD_DEFAULT, #prefix "_" #name)

#define REQUIRE(prefix, name) &&(calls->name = FIND(prefix, name))
#define TRY(prefix, name) calls->name = FIND(prefix, name);

/* dlopen() sets no errno, and gives the cause only in words. */
static int explain_failure(const char *name, struct error *err)
{
	const char *cause = dlerror();
	int code = strstr(cause, strerror(ENOENT)) ? -ELIBACC : -ELIBBAD;

	return error_set(err, code, "%s cannot be loaded (%s); install it", name, cause);
}

int libkmod_load(struct error *err)
{
	void *library = OPEN("libkmod.so.2");
	struct kmod_calls *calls = &libkmod;

	return library KMOD_CALLS(REQUIRE) ? 0 : explain_failure("libkmod", err);
}

int libsqlite_load(struct error *err)
{
	void *library = OPEN("libsqlite3.so.0");
	struct sqlite_calls *calls = &libsqlite;

	return library SQLITE_CALLS(REQUIRE) ? 0 : explain_failure("SQLite", err);
}

int libsystemd_load(struct error *err)
{
	void *library = OPEN("libsystemd.so.0");
	struct systemd_calls *calls = &libsystemd;

	if (!(library SYSTEMD_CALLS(REQUIRE)))
		return explain_failure("libsystemd", err);
	NEWER_SYSTEMD_CALLS(TRY)
	return 0;
}

int libibverbs_load(struct error *err)
{
	void *library = OPEN("libibverbs.so.1");
	struct verbs_calls *calls = &libibverbs;

	if (!(library VERBS_CALLS(REQUIRE)))
		return explain_failure("libibverbs", err);
	NEWER_VERBS_CALLS(TRY)
	return 0;
}

/* It brings libibumad. */
int libibmad_load(struct error *err)
{
	void *library = OPEN("libibmad.so.5");
	struct mad_calls *calls = &libibmad;

	return library MAD_CALLS(REQUIRE) ? 0 : explain_failure("libibmad", err);
}
