"""What `doctor` learns from an agent's folder and settings, beyond its logs."""

import json
import os
import time

import pytest

from support.chat import Chat


def findings(home):
    stores = home.ask("doctor")["stores"]
    return {each["id"]: [problem["kind"] for problem in each["problems"]] for each in stores if each["problems"]}


def age(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


@pytest.mark.parametrize(
    ("agent", "file"),
    [
        ("vibe", ".vibe/logs/session/next/a1/events.bin"),
        ("codex", ".codex/threads/a1.jsonl"),
        ("opencode", ".local/share/opencode/chats.sqlite"),
        ("gemini", ".gemini/tmp/shop/talks/a1.json"),
    ],
)
def test_recent_files_without_a_log_are_a_finding(home, agent, file):
    written = home.write(file, "{}")
    assert findings(home) == {agent: ["no-logs"]}
    assert written.name in home.run("doctor").stdout
    age(written, 30)
    assert findings(home) == {}


def test_old_logs_beside_recent_files_are_a_finding(home):
    chat = Chat(home).ask("Hello").say("Yes.").save()
    home.write(chat.path.with_name("talk.bin"), "x")
    assert findings(home) == {}
    age(chat.path, 20)
    assert findings(home) == {"claude": ["no-logs"]}


def test_settings_and_what_install_wrote_are_no_sign_of_use(home):
    home.write(".config/Code/User/workspaceStorage/a1/state.vscdb", "")
    home.run("install", "claude", "codex", "cursor", "gemini", "pi", "opencode", "cline", "copilot", "copilot-chat")
    assert [each for each in home.ask("sources")["stores"] if each["problems"]] == []


def test_claude_codes_deletion_of_logs_is_named_until_it_is_put_off(home):
    assert "cleanupPeriodDays" not in home.run("doctor").stdout
    Chat(home).ask("Hello").say("Yes.").save()
    said = home.run("doctor").stdout
    assert all(words in said for words in ("cleanupPeriodDays", "30 days", "bashEditDiffEnabled"))
    home.write(".claude/settings.json", json.dumps({"cleanupPeriodDays": 3650, "bashEditDiffEnabled": True}))
    assert "Note:" not in home.run("doctor").stdout


def test_installing_hooks_is_suggested_only_while_there_are_none(home):
    Chat(home).ask("Round the totals").say("Done.").save()

    def suggested():
        log, doctor = (" ".join(home.run(command).stdout.split()) for command in ("log", "doctor"))
        return ["backtrail install" in log, "hooks of `backtrail install" in doctor]

    assert suggested() == [True, True]
    home.ask("install", "claude")
    assert suggested() == [False, False]
    assert "backtrail install" in home.run("log", "--agent", "codex").stdout
    home.ask("uninstall", "claude")
    assert suggested() == [True, True]
