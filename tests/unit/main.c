// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/unit.h"

int main(void)
{
	return decision_tests() + drains_tests() + facts_tests() + firmware_tests() + qos_tests() +
		       released_tests() + text_tests() + worker_tests() + journal_tests() +
		       names_tests() + whole_qos_tests() + users_tests() + xids_tests() !=
	       0;
}
