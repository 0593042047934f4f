# SPDX-License-Identifier: GPL-2.0-or-later
# Words for the filters that `expect` runs on a report.

def troubles: [.findings[]? | select(.status != "pass" and .status != "skip")];
def failures: [.findings[] | select(.status == "fail" or .status == "unknown")];
def findings($check): [.findings[] | select(.check == $check)];
def changes($setting): [.changes[] | select(.setting == $setting)];
def results($result): [.changes[] | select(.result == $result)];
def at($subject): map(select(.subject == $subject));
def subjects: map(.subject) | unique;

# Unlike all(), false of an empty list.
def each(condition): length > 0 and all(condition);
def says($pattern): [.message, .advice, .detail] | map(. // "") | join(" ") | test($pattern; "i");

def summary: {verdict, reason, reboot}, .changes[]?, troubles[];
