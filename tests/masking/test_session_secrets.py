import pytest
import zstandard

from backtrail.ingest.logs import rescan, turn_builder
from backtrail.ingest.maintenance import remasking
from backtrail.masking import turns as turn_masking
from backtrail.masking.mask import mask, mask_all
from backtrail.masking.rule import FIRST_RELEASED
from backtrail.readers import prompt_ids
from support.chat import Chat
from support.secrets import fill
from support.store import contents, sql

VALUE = fill("Tr0{8}").text


def turns(home):
    return sorted(zstandard.decompress(body) for (body,) in sql(home, "SELECT body FROM turn"))


def stored(home):
    assert home.run("index").exit_code == 0
    return b"".join([*contents(home).values(), *turns(home)]).decode(errors="replace").lower()


def test_a_file_of_secrets_keeps_only_its_harmless_values(home):
    values = [fill("{14}", seed=seed).text for seed in range(5)]
    chat = (
        Chat(home).ask("set it up").write(".env.local", f"NODE_ENV=production\nDB_HOST=warehouse\nMAILER={values[0]}\n")
    )
    chat.write("config/secrets.yml", f"shop:\n  mailer: {values[1]}\n  signing: swordfish\n")
    chat.shell("cat ~/.aws/credentials", f"[default]\nmailer = {values[2]}\n").shell("gh auth token", values[3])
    chat.shell("printenv | sort", f"HOME=/home/someone\nMAILER={values[4]}\n")
    chat.shell("cat .env; ./check", "PORT=3000\nSUCCESS: the wrapper works\n")
    chat.write("settings.py", "MAILER = 'sendmail_backend'\n").save()
    text = stored(home)
    assert [value for value in [*values, "swordfish"] if value.lower() in text] == []
    for harmless in (
        "node_env=production",
        "db_host=warehouse",
        "home=/home/someone",
        "sendmail_backend",
        "the wrapper works",
    ):
        assert harmless in text


@pytest.mark.parametrize("value", [VALUE, "swordfish", 'a"b\\c9!xyz'])
def test_a_value_is_masked_in_earlier_and_later_turns_however_they_were_indexed(home, value):
    chat = Chat(home).ask(f"try {value} on staging").say(f"Trying `{value}`.").save()
    stored(home)
    chat.ask("save it").write("app.ini", f"password = '{value}'\n").save()
    stored(home)
    for prompt in ("go on", "and on", f"does {value} still work?"):
        chat.ask(prompt).shell(f"./login bob {value}", f"welcome, {value}").save()
        assert value[-6:].lower() not in stored(home)
    piecemeal, marks = turns(home), sql(home, "SELECT hash FROM mark ORDER BY hash")
    assert home.run("purge", "--yes").exit_code == 0
    assert value[-6:].lower() not in stored(home)
    assert (turns(home), sql(home, "SELECT hash FROM mark ORDER BY hash")) == (piecemeal, marks)


def test_a_value_is_masked_in_a_sub_agents_work_and_in_the_title(home):
    chat = Chat(home).ask(f"my db password is {VALUE}, use it").save()
    stored(home)
    chat.ask("go on").delegate(f"connect with {VALUE}").say(f"{VALUE} works").save()
    chat.records.append({"type": "custom-title", "customTitle": f"Use {VALUE}", "sessionId": chat.id})
    chat.save()
    assert VALUE.lower() not in stored(home)


def test_a_turns_marks_cannot_confirm_a_guess(home):
    chat = Chat(home).ask(f"try {VALUE} on staging").write("app.ini", f"password = '{VALUE}'\n").save()
    stored(home)
    marks = sql(home, "SELECT hash FROM mark ORDER BY hash")
    home.run("purge", "--yes")
    chat.path.write_text(chat.path.read_text().replace(VALUE, "Gue55ed!"))
    stored(home)
    assert sql(home, "SELECT hash FROM mark ORDER BY hash") == marks


def test_a_password_pasted_alone_is_masked(home):
    Chat(home).ask(VALUE).say("Logged in.").ask("TestLogin2").say("Done.").save()
    text = stored(home)
    assert (VALUE.lower() in text, "testlogin2" in text) == (False, True)


def test_stock_passwords_and_the_projects_name_are_not_followed(home):
    chat = (
        Chat(home)
        .ask("set up postgres")
        .write("warehouse/compose.yml", "POSTGRES_PASSWORD=postgres\nDB_PASS=warehouse\n")
    )
    chat.save()
    text = stored(home)
    assert "set up postgres" in text
    assert "warehouse/compose.yml" in text


@pytest.mark.parametrize("log_survives", [True, False])
def test_better_rules_neither_double_a_turn_nor_bring_one_back(home, monkeypatch, log_survives):
    said = [f"set DB_PASSWORD_PRIMARY={VALUE} there", f"drop NEXTAUTH_SECRET={VALUE}x9", f"now {VALUE} fails"]
    lines = [f'{{"type":"session","id":"s1","cwd":"{home.path.as_posix()}"}}']
    days = zip((2, 1, 3), said, strict=True)
    message = '{{"type":"message","timestamp":"2026-03-0{}T09:00:00Z","message":{{"role":"user","content":"{}"}}}}'
    lines += sorted(message.format(*day) for day in days)
    log = home.write(".pi/agent/sessions/shop/s1.jsonl", "\n".join(lines) + "\n")
    with monkeypatch.context() as older:
        for module in (remasking, rescan):
            older.setattr(module, "RULES_VERSION", FIRST_RELEASED)
        older.setattr(turn_masking, "mask_all", lambda texts, *_: mask_all(texts, version=FIRST_RELEASED))
        for module in (turn_builder, prompt_ids):
            older.setattr(module, "mask", lambda text, *_: mask(text, FIRST_RELEASED))
            older.setattr(module, "without_candidates", str)
        assert VALUE.lower() in stored(home)
        assert home.run("forget", "--before", "2026-03-02", "--yes").exit_code == 0
    if not log_survives:
        log.unlink()
    sql(home, "DELETE FROM derived WHERE name = 'program'")
    text = stored(home)
    assert (len(turns(home)), VALUE.lower() in text, "nextauth" in text) == (2, False, False)


def test_a_line_with_a_repeated_or_a_filed_secret_keeps_its_author(home):
    files = {
        "login.py": f"password = '{VALUE}'\nassert login(bob) == accepted('{VALUE}')\n",
        ".env": "MAILER_RELAY=swordfish\n",
    }
    chat = Chat(home).ask("add the login")
    for name, text in files.items():
        chat.write(name, text)
        home.write(chat.file(name), text)
    chat.save()
    for name, text in files.items():
        assert "add the login" in home.run("why", f"{chat.file(name)}:{text.count(chr(10))}").stdout
