# SPDX-License-Identifier: GPL-2.0-or-later
"""What `make install` puts down: the files, the man pages and the completion."""
import json
import re
import shutil

import pytest

from harness import BINARY, REPOSITORY, run, version

PREFIX = "/opt/fabric"
# Those that are in RHEL 8's systemd 239, by src/core/load-fragment-gperf.gperf.m4 in its source.
# It would log any other at each reload, and skip it.
SETTINGS_OF_RHEL_8 = set("""
    After Also Before CapabilityBoundingSet ConditionPathExists Conflicts DefaultDependencies
    Description DeviceAllow DevicePolicy Documentation ExecStart ExecStartPre IPAddressDeny
    InaccessiblePaths LockPersonality MemoryDenyWriteExecute NoNewPrivileges NotifyAccess
    OnActiveSec OnUnitInactiveSec ProtectControlGroups ProtectHome
    ProtectKernelModules ProtectKernelTunables ProtectSystem RandomizedDelaySec ReadOnlyPaths
    ReadWritePaths RemainAfterExit RestrictAddressFamilies RestrictNamespaces RestrictRealtime
    RestrictSUIDSGID RuntimeDirectory RuntimeDirectoryPreserve StateDirectory SuccessExitStatus
    SystemCallArchitectures SystemCallErrorNumber SystemCallFilter TimeoutStartSec Type WantedBy
    Wants""".split())


def make(target, folder, prefix=PREFIX):
    """With the program under test in place of a fresh build."""
    program = folder / "build" / "railhead"
    program.parent.mkdir(exist_ok=True)
    shutil.copy(BINARY, program)
    run("make", target, f"--old-file={program}", f"BUILD={program.parent}", f"PREFIX={prefix}",
        f"DESTDIR={folder}/root")
    return folder / "root" / prefix.lstrip("/")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return make("install", tmp_path_factory.mktemp("install"))


def files_in(folder):
    return [path for path in folder.rglob("*") if not path.is_dir()]


def commands():
    return re.findall(r"^  ([a-z-]+) ", run(BINARY, "--help"), re.M)


def options_of(command):
    return re.findall(r"^  (--[a-z-]+)", run(BINARY, command, "--help"), re.M)


def roff(page):
    return (REPOSITORY / "docs" / page).read_text().replace("\\-", "-")


def entries(page):
    """The first word of each tagged paragraph."""
    return set(re.findall(r"^\.TP\n\.\w+ (\S+)", roff(page), re.M))


def keys_within(template, folder):
    """The keys that the program lists when it meets an unknown one at the template's %s."""
    (folder / "policy").write_text(template % "zzzzzzzzzzzz = 1;")
    # A group of the user's own names, such as rails.nvconfig, refuses none.
    answer = " ".join(run("sh", "-c", '"$0" validate --policy "$1" || [ $? = 2 ]', BINARY,
                          folder / "policy").split())
    return re.findall(r"\w+", answer.partition("the keys here are")[2])


def policy_keys(folder, path="", template="%s"):
    """Every value and list, by its dotted name. A profile's keys repeat the top level's."""
    for name in ["match"] if path == "profiles." else keys_within(template, folder):
        as_group, as_list = template % f"{name} = {{ %s }};", template % f"{name} = ({{ %s }});"
        if keys_within(as_group, folder):
            yield from policy_keys(folder, f"{path}{name}.", as_group)
        else:
            yield path + name
            yield from policy_keys(folder, f"{path}{name}.", as_list)


def test_installed_files_name_the_real_paths(prefix):
    units, sources = prefix / "lib/systemd/system", REPOSITORY / "packaging/systemd"
    assert ({path.relative_to(units) for path in files_in(units) if not path.is_symlink()}
            == {path.relative_to(sources) for path in files_in(sources)})
    assert [path for path in files_in(prefix) if not path.exists()] == []
    for unit in units.glob("*.service"):
        assert f"ExecStart={PREFIX}/bin/railhead " in unit.read_text()
    assert (prefix / "lib/udev/rules.d/90-railhead.rules").is_file()
    slurm = (prefix / "share/doc/railhead/examples/slurm/slurm.conf").read_text()
    assert f"Prolog={PREFIX}/libexec/railhead/slurm-prolog" in slurm
    for hook in ("slurm-health", "slurm-prolog"):
        assert f"railhead {hook} " in run(prefix / "libexec/railhead" / hook, "--help")


def test_units_have_only_settings_that_rhel_8_knows(prefix):
    text = "".join(path.read_text() for path in files_in(prefix / "lib/systemd"))
    assert set(re.findall(r"^(\w+)=", text, re.M)) - SETTINGS_OF_RHEL_8 == set()


def test_udev_rule_is_not_put_below_usr_local(tmp_path):
    make("install", tmp_path, "/usr/local")
    assert list(tmp_path.rglob("*.rules")) == [tmp_path / "root/etc/udev/rules.d/90-railhead.rules"]


@pytest.mark.parametrize("where", [PREFIX, "/usr/local"])
def test_uninstall_leaves_no_file(tmp_path, where):
    assert files_in(make("install", tmp_path, where))
    make("uninstall", tmp_path, where)
    assert files_in(tmp_path / "root") == []


def test_example_policies_are_valid(prefix, tmp_path):
    in_manual = tmp_path / "manual.conf"
    in_manual.write_text(re.search(r"^\.nf\n(.*?)^\.fi", roff("railhead.conf.5"), re.M | re.S)[1])
    examples = list((prefix / "share/doc/railhead/examples").glob("*.conf"))
    assert examples
    for policy in (in_manual, *examples):
        assert json.loads(run(BINARY, "validate", "--json", "--policy", policy))["valid"]


def test_versions_agree():
    for path, line in {"debian/changelog": "railhead ({})", "rpm/railhead.spec": "Version: {}",
                       "ansible/galaxy.yml": "version: {}"}.items():
        words = (REPOSITORY / "packaging" / path).read_text().split()
        assert line.format(version()) + " " in " ".join(words), path


def test_man_pages_are_well_formed(prefix):
    pages = files_in(prefix / "share/man")
    assert len(pages) == 2 and run("mandoc", "-T", "lint", "-W", "warning", *pages) == ""


def test_man_page_names_every_command_and_option():
    options = {option for command in commands() for option in options_of(command)} - {"--help"}
    described = entries("railhead.8")
    assert "check" in commands() and set(commands()) <= described
    assert {word for word in described if word.startswith("--")} == options


def test_man_page_names_every_policy_key_and_word(tmp_path):
    assert entries("railhead.conf.5") == set(policy_keys(tmp_path))

    tables = (REPOSITORY / "policy/file/key_tables.c").read_text()
    lists = re.findall(r"const (\w+)\[\] = {(.*?)NULL", tables, re.S)
    words = {word for name, text in lists if name != "role_names"
             for word in re.findall(r'"(.*?)"', text)}
    assert "spectrum-x" in words and words <= set(re.findall(r"[\w-]+", roff("railhead.conf.5")))


def test_explain_knows_every_policy_key(tmp_path):
    """A check of the same name would hide the key."""
    for key in policy_keys(tmp_path):
        assert json.loads(run(BINARY, "explain", "--json", key))[0]["key"] == key


def test_reference_is_installed(prefix):
    pages = files_in(prefix / "share/doc/railhead/docs/reference")
    assert {page.name for page in pages} == {"checks.md", "commands.md", "policy.md"}


@pytest.fixture
def complete(prefix, tmp_path):
    (tmp_path / "site.conf").touch()
    (tmp_path / "sosreport").mkdir()

    def offers(*words):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _railhead "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        return set(run("bash", "-c", script, prefix / "share/bash-completion/completions/railhead",
                       BINARY, *words, cwd=tmp_path).split())
    return offers


def test_completion_offers_what_the_program_has(complete):
    assert complete("") == {*commands(), "--help", "--version"}
    for command in commands():
        assert complete(command, "--") == set(options_of(command))
    ids = {check["id"] for check in json.loads(run(BINARY, "explain", "--json"))}
    assert complete("explain", "") == complete("check", "--only", "") == ids


@pytest.mark.parametrize("words, offers", [
    (["check", "--only", "gpu.count,pcie.li"], {"gpu.count,pcie.link"}),
    (["topo", "--format", ""], {"tree", "matrix", "dot"}),
    (["topo", "--format", "=", "m"], {"matrix"}),
    (["topo", "--format", "="], {"tree", "matrix", "dot"}),
    (["check", "--policy", "s"], {"site.conf", "sosreport"}),
    (["check", "--root", "s"], {"sosreport"}),
    (["check", "--strict", "--js"], {"--json"}),
    (["check", "--wait", ""], set()),
    (["nonsense", ""], set()),
])
def test_completion_of_values(complete, words, offers):
    assert complete(*words) == offers
