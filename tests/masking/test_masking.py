import base64
import json
import random
import textwrap

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from backtrail.masking.kinds import kinds_in
from backtrail.masking.mask import mask, mask_all
from support.chat import Chat
from support.secrets import fill, samples, traces
from support.store import contents, sql

TOKEN = fill("ghp_{36}").text

SURROUNDINGS = {
    "prose": lambda text: f"before {text} after" if "\n" not in text else text,
    "diff": lambda text: "@@\n" + textwrap.indent(text, "+"),
    "removal": lambda text: textwrap.indent(text, "-"),
    "numbered": lambda text: "\n".join(f"{at:6}\t{line}" for at, line in enumerate(text.split("\n"), 9)),
    "arrows": lambda text: "\n".join(f"{at:6}→{line}" for at, line in enumerate(text.split("\n"), 9)),
    "json": lambda text: json.dumps({"output": f"first\n{text}\nlast"}),
    "json twice": lambda text: json.dumps(json.dumps({"output": f"first\n{text}\nlast"})),
    "colour": lambda text: "\x1b[01;31m\x1b[K".join(text[at : at + 7] for at in range(0, len(text), 7)),
    "json colour": lambda text: json.dumps(f"\x1b[32m{text}\x1b[0m"),
    "crlf": lambda text: f"first\n{text}\n".replace("\n", "\r\n"),
}

# Spellings that the rules' own samples do not show.
SECRETS = r"""
export OPENAI_API_KEY=«{20}»
export DB_PASS='«tiger»'
PGPASSWORD=«scott» psql -h db
docker run -e MYSQL_ROOT_PASSWORD=«rootroot» -d mysql
      - POSTGRES_PASSWORD=«postgres»
      POSTGRES_PASSWORD: «swordfish»
  password: «hunter2»
  password: «hunter2» # for staging
  password: «12345678»
  password: "«correct horse battery staple»"
config.yml:12:  password: «swordfish»
password = «swordfish»
password=«swordfish»
spring.datasource.password=«Summer2024!»
DB_PASSWORD=«a;b,c)d7{6}»
DB_PASSWORD=«p@ss(w0rd){6}»
DB_PASSWORD=«$uperS3cret»
DB_PASSWORD=«Pa$$w0rd»
DB_PASSWORD=«blue.whale.song»
DB_PASSWORD=«пароль123»
JWT_SECRET=«my-signing-phrase»
API_TOKEN="«sesamestreet»"
SECRET_KEY = 'django-insecure-«(x!{20}#=$%{12}»'
STRIPE_KEY=«{32}»
HEROKU_API_KEY=«{8x}-{4x}-{4x}-{4x}-{12x}»
aws_secret_access_key=«{13}/{7}/{18}»
AWS_SECRET_ACCESS_KEY=«/{39}»
"SecretAccessKey": "«{40}»",
{"access_token":"«{30}»","token_type":"Bearer"}
{"password":"«ab\"cd{8}»"}
{'user': 'bob', 'passwd': '«letmein»'}
auth: { user: 'bob', pass: '«letmein»' }
password: str = "«letmein»"
const dbPassword = `«letmein99»`;
password := "«letmein»"
'password' => '«letmein»',
define('DB_PASSWORD', '«letmein»');
os.environ["API_TOKEN"] = "«{24}»"
os.getenv("DB_PASSWORD", "«letmein9»")
connect(host="db", password="«letmein»")
source.setPassword("«letmein»");
Server=db;User Id=sa;Password=«Letmein»;Encrypt=true
DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=«{86}==»;EndpointSuffix=core.windows.net
jdbc:mysql://db/shop?user=app&password=«letmein»&ssl=true
host=db user=app password=«letmein» dbname=shop
<add key="ApiKey" value="«{24}»" />
<db user="app" password="«letmein»"/>
redis://:«letmein»@cache:6379/0
mongodb+srv://app:«p@ss{8}»@cluster.internal/shop
https://bob@corp.internal:«{10}»@proxy.internal
https://x-access-token:«{30}»@git.internal/shop
curl -H "X-Api-Key: «{32}»" https://shop.internal
curl -H 'PRIVATE-TOKEN: «{20}»' https://shop.internal
curl --user "admin:«letmein»" https://shop.internal
curl -b 'sid=«{24}»' https://shop.internal
headers = {"Authorization": "Bearer «{40x}»"}
Set-Cookie: sid=«{24}»; Path=/; HttpOnly
https://store.internal/c/b?sv=2022-11-02&sig=«{20}%2B{20}%3D»
https://shop.internal/callback?code=«{30}»&state=1
https://discord.com/api/webhooks/«123456789012345678/{68}»
mysqldump -uroot -p'«let me in»' shop
sshpass -p «letmein» ssh db
deploy --password=«letmein» --token «{24}»
openssl rsa -passin pass:«letmein»
npm config set //registry.internal/:_authToken=«{36}»
ALTER USER app IDENTIFIED BY '«letmein»';
my password is «swordfish»
The password for the staging box is «Tr0ub4dor&3».
the admin password is "«swordfish»"
use password «hunter22» to log in
log in with admin / password: «hunter22», then look
      POSTGRES_PASSWORD: «mysecretpassword»
  password: «MySecretPass»
password = "«Secret Squirrel 9»"
postgres://app:«s3cr/et{8}»@db/shop
var apiKey string = "«{30}»"
aws configure set aws_secret_access_key «{40}»
**Password:** `«Tr0ub4dor»`
backup_«ghp_{36}»
here's the token: «{40x}»
"""

HARMLESS = r"""
commit {40x}
id: {8x}-{4x}-{4x}-{4x}-{12x}
"integrity": "sha512-{86}==",
golang.org/x/oauth2 v0.21.0 h1:{43}=
hash = "sha256:{64x}"
"js-tokens": "^4.0.0",
"registry-auth-token": "^5.0.2",
"next-token": "4.0.12",
token = next_token()
token = tokens[0]
token = base64.b64encode(raw)
token = self.oauth2_token
password = getpass("Password: ") + suffix("x")
password = request.form["password"]
self.password = password
password = hashed
connect(user=user, password=db_password)
connect(password=pw1, host=host)
def login(password: str, token: Optional[str] = None):
    password: SecretStr
  password: string;
  secret: Uint8Array
  password: req.body.password,
  password: z.string().min(8),
    pub password: Option<String>,
    password: &str,
if password == other:
DB_PASSWORD=${DB_PASSWORD}
DB_PASSWORD=$DB_PASSWORD
DB_PASSWORD=
TOKEN=$(cat token.txt)
token: ${{ secrets.GITHUB_TOKEN }}
password: "{{ vault_password }}"
id-token: write
credentials: "include",
API_KEY=<your-api-key>
API_KEY=your_api_key_here
OPENAI_API_KEY=sk-your-openai-key-goes-here
OPENAI_API_KEY=sk-...
password: "********"
"password": "Password is required",
fields = ["username", "password", "email"]
user_pass = '%s:%s' % (user, password)
max_tokens: 4096
MAX_TOKENS=100000
"token_type": "bearer"
password_file: /run/secrets/db
PWD=/home/bob/shop
GOOGLE_APPLICATION_CREDENTIALS=/etc/shop/account.json
private_key: ~/.ssh/id_ed25519
STORAGE_KEY = "shop.cart.v2"
SORT_KEY=created_at
--- PASS: TestLogin2 (0.00s)
postgres://user:password@localhost:5432/shop
postgres://app:${DB_PASSWORD}@db/shop
http://localhost:3000/@vite/client
git@git.internal:shop/api.git
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
curl -u "$USER:$PASS" https://shop.internal
docker run -u 1000:1000 -p 3306:3306 mysql
mysql -u root -p shop
mkdir -p build && git push -u origin main:main
docker login --password-stdin
the password is incorrect
my password is wrong.
The password is hashed with bcrypt, and the token is refreshed every 3600 seconds.
cache-key-{32x}
AUTH=CRAM-MD5
https://shop.internal:8443/users/bob@shop.internal
/home/bob/worktrees/sk-1234-retry-on-timeouts/net.py
task-runner-configuration-for-the-nightly-build
npm_config_user_agent=npm/10
if line.startswith("-----BEGIN PRIVATE KEY-----") or line.startswith("-----END PRIVATE KEY-----"):
"""


def pem(label, size=900):
    body = base64.b64encode(random.Random(size).randbytes(size)).decode()
    return [f"-----BEGIN {label}-----", *textwrap.wrap(body, 64), f"-----END {label}-----"]


def test_there_are_at_least_sixty_kinds_and_each_is_named():
    assert len({sample.kind for sample in samples()}) >= 60
    assert [sample for sample in samples() if kinds_in(mask(sample.text)) != [sample.kind]] == []


@pytest.mark.parametrize("surrounding", SURROUNDINGS)
def test_every_secret_is_masked_however_it_is_printed(surrounding):
    spelled = [fill(line) for line in SECRETS.strip("\n").split("\n")] if surrounding != "prose" else []
    leaks = []
    for sample in samples() + spelled:
        text = SURROUNDINGS[surrounding](sample.text)
        masked = mask(text)
        assert mask(masked) == masked
        assert masked.count("\n") == text.count("\n")
        if not kinds_in(masked) or traces(sample, masked.replace("\x1b[01;31m\x1b[K", "")):
            leaks.append(masked)
    assert leaks == []


def test_what_only_looks_like_a_secret_is_left_alone():
    lines = [fill(line).text for line in HARMLESS.split("\n")]
    assert [masked for line, masked in zip(lines, mask_all(lines), strict=True) if masked != line] == []


def test_the_words_around_a_secret_stay():
    texts = ["plain", f"push with {TOKEN}, then stop", "", "psql postgres://app:letmein@db/shop", "Δ password="]
    assert mask_all([*texts, "next"]) == [
        "plain",
        "push with [masked:github-token], then stop",
        "",
        "psql postgres://app:[masked:url-password]@db/shop",
        "Δ password=",
        "next",
    ]


@pytest.mark.parametrize("part", [slice(None), slice(6), slice(6, None)], ids=["whole", "no end", "no start"])
@pytest.mark.parametrize("label", ["RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
@pytest.mark.parametrize("size", [867, 900])
def test_no_line_of_a_private_key_survives(label, part, size):
    lines = pem(label, size)[part]
    text = "\n".join(lines)
    printed = [surround(text) for name, surround in SURROUNDINGS.items() if name != "colour"]
    printed += [" ".join(lines), textwrap.indent(text, "deploy/id.pem-12-"), " +\n".join(f'"{x}\\n"' for x in lines)]
    for masked in mask_all(printed):
        assert [line for line in lines if "-" not in line and line[-12:] in masked] == []
        assert label in masked


@pytest.mark.parametrize("lines", [["{11}"], ["{64}", "{64}", "{9}"]])
def test_a_short_stand_in_for_a_key_is_masked_too(lines):
    sample = fill("\n".join(["-----BEGIN PRIVATE KEY-----", *(f"«{x}»" for x in lines), "-----END PRIVATE KEY-----"]))
    assert traces(sample, mask(sample.text)) == []


def test_a_certificate_beside_a_key_stays():
    certificate = "\n".join(pem("CERTIFICATE", 600))
    masked = mask("\n".join([certificate, *pem("PRIVATE KEY"), certificate, "That is all"]))
    assert masked.startswith(certificate)
    assert masked.endswith(f"{certificate}\nThat is all")
    assert kinds_in(masked) == ["private-key"]


def test_a_diff_keeps_its_markers():
    diff = "\n".join(marker + line for marker in "+- " for line in [*pem("PRIVATE KEY"), TOKEN])
    assert [line[0] for line in mask(diff).split("\n")] == [line[0] for line in diff.split("\n")]


def test_text_is_cleaned_before_it_is_read():
    texts = ["a\0b\r\nc\r\r\nd\re\x1b[1m", "half \ud83d", "\0".join(TOKEN)]
    assert mask_all(texts) == ["ab\nc\nd\re\x1b[1m", "half \ufffd", "[masked:github-token]"]


PIECES = [sample.text for sample in samples()] + [*"\n\r\0 \"'\\=:@+-é\ud800", "\x1b[0m", "[masked:", "]", "password"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=3))
def test_any_text_keeps_its_lines_and_is_masked_once_whatever_its_neighbours(texts):
    masked = mask_all(texts)
    assert masked == [mask(text) for text in texts] == mask_all(masked)
    assert [text.encode().count(b"\n") for text in masked] == [text.count("\n") for text in texts]


def test_no_kind_of_secret_in_any_field_reaches_the_store_or_an_answer(home):
    drawn = samples()
    text = "\n".join(sample.text for sample in drawn)
    chat = Chat(home).ask(f"rotate these\n{text}").think(text).say(text).shell(text, text).shell("make", text, 1)
    chat.write("settings.env", text).edit("settings.env", text, f"{text}\nmore").edit("a", "b", "c", objection=text)
    chat.tool("WebFetch", {"url": f"https://shop.internal/feed?token={TOKEN}", "prompt": text}, text)
    chat.write(f"backup/{TOKEN}.txt", "saved").delegate(text).say(text).save()
    chat.records.append({"type": "custom-title", "customTitle": f"Rotate {TOKEN}", "sessionId": chat.id})
    chat.save()

    assert home.run("index").exit_code == 0
    recalled, events = home.ask("recall", chat.id, 0), home.run("events", chat.path)

    assert events.exit_code == 0
    assert recalled["question"].startswith("rotate these")
    assert kinds_in(recalled["question"]) == sorted({sample.kind for sample in drawn})
    # A long body is spread over pages, where a search of the bytes cannot expand it.
    bodies = [zstandard.decompress(body) for (body,) in sql(home, "SELECT body FROM turn")]
    stored = b"".join([*contents(home).values(), *bodies]).decode(errors="replace")
    assert '["rotate these' in stored
    for place in (json.dumps(recalled), events.stdout, stored):
        secrets = [secret.lower() for sample in [*drawn, fill(f"«{TOKEN}»")] for secret in sample.secrets]
        folded = place.lower()  # as the search indexes keep their words
        assert [secret for secret in secrets if secret[-12:] in folded] == []
