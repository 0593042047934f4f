/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each file is one group of cmocka tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* cmocka needs the headers above before its own. */
#include <cmocka.h>

int decision_tests(void);
int drains_tests(void);
int facts_tests(void);
int firmware_tests(void);
int qos_tests(void);
int whole_qos_tests(void);
int users_tests(void);
int released_tests(void);
int text_tests(void);
int worker_tests(void);
int journal_tests(void);
int names_tests(void);
int xids_tests(void);
