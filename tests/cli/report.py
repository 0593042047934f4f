# SPDX-License-Identifier: GPL-2.0-or-later
"""A parsed report, and the words in which tests state what it should hold."""
import functools
import json
from pathlib import Path

import jsonschema

SCHEMA = Path(__file__).resolve().parents[2] / "docs" / "report.schema.json"


@functools.cache
def validator():
    schema = json.loads(SCHEMA.read_text())
    kind = jsonschema.validators.validator_for(schema)
    kind.check_schema(schema)
    return kind(schema)


_valid_rows = set()


def validate(data):
    """Validation is slow and most rows recur, so a row that has passed once is left out."""
    keys = set()

    def new_rows(owner, name):
        rows = {(name, repr(row)): row for row in owner[name]}
        keys.update(rows)
        return [row for key, row in rows.items() if key not in _valid_rows]

    validator().validate({
        **data, **{name: new_rows(data, name) for name in ("findings", "rails", "devices")},
        "facts": {**data["facts"], "functions": new_rows(data["facts"], "functions")}})
    _valid_rows.update(keys)


def address_of(subject):
    return getattr(subject, "address", subject)


def fail(check, subject="node"):
    return check, "fail", address_of(subject)


def warn(check, subject="node"):
    return check, "warn", address_of(subject)


def unknown(check, subject="node"):
    return check, "unknown", address_of(subject)


class Report:
    def __init__(self, data):
        self.json = data
        self.verdict, self.findings = data["verdict"], data["findings"]

    @classmethod
    def parse(cls, text):
        data = json.loads(text)
        validate(data)
        return cls(data)

    def __repr__(self):
        return f"<{self.verdict}: {self.json.get('reason')}>"

    @property
    def problems(self):
        """Every finding that is neither a pass nor a skip, as (check, status, subject), sorted."""
        return sorted((finding["check"], finding["status"], finding["subject"])
                      for finding in self.findings if finding["status"] not in ("pass", "skip"))

    @property
    def kinds(self):
        """The problems without their subjects."""
        return {(check, status) for check, status, _ in self.problems}

    @property
    def pairs(self):
        pairs = {(row["gpu"], row["nic"]) for row in self.json["rails"]}
        assert len(pairs) == len(self.json["rails"])
        return pairs

    @property
    def distances(self):
        return {row["distance"] for row in self.json["rails"]}

    @property
    def roles(self):
        return {device["address"]: device["role"] for device in self.json["devices"]
                if device["kind"] == "nic"}

    @property
    def rails(self):
        return {address for address, role in self.roles.items() if role == "rail"}

    @property
    def changes(self):
        """(fixup, subject, setting, result), sorted."""
        return sorted((change["fixup"], change["subject"], change["setting"], change["result"])
                      for change in self.json["changes"])

    def statuses(self, check):
        return {finding["status"] for finding in self.findings if finding["check"] == check}

    def about(self, subject):
        return [finding for finding in self.findings if finding["subject"] == address_of(subject)]

    def finding(self, check, subject="node"):
        found = [finding for finding in self.about(subject) if finding["check"] == check]
        assert len(found) == 1
        return found[0]

    def words(self, check, subject="node"):
        """All that a finding tells its reader."""
        finding = self.finding(check, subject)
        return " ".join(finding.get(key) or "" for key in ("found", "wanted", "message", "advice"))

    # A test may edit the facts, and have the report judged again as a source.

    @property
    def host(self):
        return self.json["facts"]["host"]

    def function(self, subject):
        return next(function for function in self.json["facts"]["functions"]
                    if function["address"] == address_of(subject))

    def nic(self, subject):
        return self.function(subject)["nic"]


def addresses(functions):
    return {function.address for function in functions}
