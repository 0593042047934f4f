# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs railhead on a node, and turns its report into Ansible's result."""
import json
from typing import Any, Dict, List

from ansible.module_utils.basic import AnsibleModule  # type: ignore[import]

DOCUMENTATION = r"""
module: railhead
short_description: Make a GPU server's RDMA fabric ready, or check it
version_added: 0.1.0
description:
  - Runs C(railhead apply) or C(railhead check) and returns the report.
  - In check mode, C(railhead plan) takes the place of C(apply).
  - Never reboots. The result's C(reboot) says whether a reboot is needed.
author: railhead developers
options:
  state:
    description:
      - C(applied) changes what the policy asks, and then checks.
      - C(checked) only checks.
    type: str
    choices: [applied, checked]
    default: applied
  accept:
    description:
      - The verdicts with which the task succeeds.
      - In check mode any verdict passes while there are changes to make, since they may mend it.
    type: list
    elements: str
    choices: [ready, degraded, reboot-required, not-ready]
    default: [ready, degraded, reboot-required]
  policy:
    description: A policy file on the node, in place of C(/etc/railhead/policy.conf).
    type: path
  force:
    description: Interrupt traffic on ports that are in use. Only for I(state=applied).
    type: bool
    default: false
  wait:
    description:
      - Seconds to let devices and links come up.
      - Without it, railhead waits up to 60 seconds after a change, and not otherwise.
    type: int
  timeout:
    description: Seconds for reading the machine, and for each tool or lock.
    type: int
  executable:
    description: The program, by name or path.
    type: path
    default: railhead
attributes:
  check_mode:
    description: Says what would change, and changes nothing.
    support: full
  diff_mode:
    description: Shows each setting's old and new value.
    support: full
"""

EXAMPLES = r"""
- name: Make the fabric ready
  railhead.fabric.railhead:
  register: fabric

- name: Activate a new link type
  ansible.builtin.reboot:
  when: fabric.reboot == "warm"

- name: Demand a node without warnings
  railhead.fabric.railhead:
    state: checked
    accept: [ready]
"""

RETURN = r"""
verdict:
  description: C(ready), C(degraded), C(reboot-required) or C(not-ready).
  returned: when railhead could run
  type: str
reason:
  description: The verdict's cause, in one line.
  returned: when railhead could run
  type: str
reboot:
  description:
    - What a link type that is already written needs; C(none), C(warm) or C(power-cycle).
  returned: when railhead could run
  type: str
changes:
  description: Each change with its C(subject), C(setting), C(from), C(to) and C(result).
  returned: when railhead could run
  type: list
  elements: dict
report:
  description: The whole report, as C(--json) prints it.
  returned: when railhead could run
  type: dict
"""

Json = Dict[str, Any]

VERDICTS = ["ready", "degraded", "reboot-required", "not-ready"]
REPORT_SCHEMA = 1
EXIT_WITH_VERDICT = (0, 1, 3)


def command_line(program: str, command: str, params: Json) -> List[str]:
    argv = [program, command, "--json"]
    if params["force"] and command != "check":
        argv.append("--force")
    if params["wait"] is not None and command != "plan":
        argv.append(f"--wait={params['wait']}")
    for name in ("policy", "timeout"):
        if params[name] is not None:
            argv.append(f"--{name}={params[name]}")
    return argv


def parse_report(text: str) -> Json:
    """Empty where the text is no report that this module understands."""
    try:
        report = json.loads(text)
    except ValueError:
        return {}
    return report if isinstance(report, dict) and report.get("schema") == REPORT_SCHEMA else {}


def differences(report: Json) -> List[Json]:
    """What this run wrote or would write. Every run lists a pending link type again."""
    results = ("applied", "pending-reboot") if report["changed"] else ("planned",)
    return [change for change in report["changes"] if change["result"] in results]


def diff_side(changes: List[Json], side: str) -> str:
    return "".join(f"{c['subject']} {c['setting']}: {c[side]}\n" for c in changes)


def result_of(report: Json, with_diff: bool) -> Json:
    changes = differences(report)
    result = {name: report[name] for name in ("verdict", "reason", "reboot", "changes")}
    result.update(changed=report["changed"] or bool(changes), report=report,
                  msg=f"{report['verdict']}: {report['reason']}")
    if report["reboot"] == "power-cycle":
        result["msg"] += "; the new link type needs a power cycle"
    if with_diff and changes:
        result["diff"] = {"before": diff_side(changes, "from"), "after": diff_side(changes, "to")}
    return result


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "state": {"type": "str", "choices": ["applied", "checked"], "default": "applied"},
            "accept": {"type": "list", "elements": "str", "choices": VERDICTS,
                       "default": ["ready", "degraded", "reboot-required"]},
            "policy": {"type": "path"},
            "force": {"type": "bool", "default": False},
            "wait": {"type": "int"},
            "timeout": {"type": "int"},
            "executable": {"type": "path", "default": "railhead"},
        },
        supports_check_mode=True,
    )
    params = module.params
    command = "check" if params["state"] == "checked" else "plan" if module.check_mode else "apply"
    program = module.get_bin_path(params["executable"], required=True, opt_dirs=["/usr/local/bin"])
    argv = command_line(program, command, params)
    status, out, err = module.run_command(argv, expand_user_and_vars=False)

    report = parse_report(out)
    if not report:
        module.fail_json(msg=err.strip() or f"{program} printed no report that this module reads",
                         cmd=argv, rc=status)
    result = result_of(report, module._diff)
    for change in report["changes"]:
        if change["result"] in ("refused", "failed"):
            module.warn("{result}: {setting} of {subject}: {detail}".format(**change))
    # The machine may have changed before railhead gave up, and the result must say so.
    if status not in EXIT_WITH_VERDICT:
        module.fail_json(**{**result, "msg": err.strip()}, cmd=argv, rc=status)
    if report["verdict"] not in params["accept"] and not (command == "plan" and result["changed"]):
        module.fail_json(**result)
    module.exit_json(**result)


if __name__ == "__main__":
    main()
