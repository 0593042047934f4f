/* SPDX-License-Identifier: GPL-2.0-or-later */
/* SQLite, loaded when an rpm database is met: linking it would slow every check by a tenth. */
#pragma once

#include <sqlite3.h>

#define SQLITE_LIBRARY "libsqlite3.so.0"

/* clang-format off */
#define SQLITE_CALLS(CALL) \
	CALL(open_v2) CALL(prepare_v2) CALL(step) CALL(column_blob) CALL(column_bytes) \
	CALL(errstr) CALL(finalize) CALL(close)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a declarator */
#define SQLITE_MEMBER(name) __typeof__(sqlite3_##name) *name;
/* clang-format on */

struct sqlite {
	SQLITE_CALLS(SQLITE_MEMBER)
};

/* NULL where the library is not installed. */
const struct sqlite *sqlite_load(void);
