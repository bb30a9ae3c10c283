import json
import random
import string
from itertools import product

from backtrail.masking.kinds import kinds_in
from backtrail.masking.mask import mask, mask_all
from support.secrets import Sample, fill, traces

CHOSEN = """
DB_PASSWORD PRIMARY_DB_PASSWORD REDIS_CACHE_PASSWORD NEXTCLOUD_ADMIN_PASSWORD DB_PASSWORD_PRIMARY SMTP_PASS MYSQL_PWD
NEXTAUTH_SECRET JWT_SECRET_REFRESH SECRET_KEY_BASE password adminPassword client_secret keystore_passphrase
"""
ISSUED = """
CURSOR_API_KEY PAGERDUTY_TOKEN FB_PAGE_ACCESS_TOKEN API_KEY_OPENWEATHER GITHUB_TOKEN_CI AZURE_DEVOPS_PAT apiKeyBackup
NEXT_API_TOKEN refresh_token cacheAuthToken ENCRYPTION_KEY_V2 AWS_SECRET_ACCESS_KEY_2 STRIPE_KEY_EU
"""

# Any printable sign can stand in these.
OPEN_SYNTAXES = ["NAME=«»", "export NAME=«»", "  NAME: «»", "NAME: «» # rotated", "NAME = «»", "      - NAME=«»"]
QUOTED_SYNTAXES = r"""
NAME="«»"
NAME='«»'
  NAME: "«»"
{"NAME": "«»", "port": 1}
const key = process.env.NAME || "«»";
const key = process.env["NAME"] ?? '«»';
key = os.environ.get("NAME") or "«»"
key = os.getenv("NAME", "«»")
key = config("NAME", default="«»")
key = ENV.fetch("NAME") { "«»" }
let key = env::var("NAME").unwrap_or("«»".into());
NAME: str = Field(default="«»")
NAME: Optional[str] = "«»"
NAME: SecretStr = SecretStr("«»")
const NAME: &'static str = "«»";
static const char NAME[] = "«»";
#define NAME "«»"
NAME := "«»"
NAME <- "«»"
$env:NAME = "«»"
setx NAME "«»"
'NAME' => '«»',
{"name": "NAME", "value": "«»"}
<add key="NAME" value="«»" />
NAME =\n    "«»";
variable "NAME" {\n  type = string\n  default = "«»"\n}
""".strip().split("\n")
BARE_SYNTAXES = r"""
url: ${NAME:-«»}
: "${NAME:=«»}"
NAME ?= «»
docker run -e NAME=«» app
set -gx NAME «»
ENV NAME «»
<NAME>«»</NAME>
| NAME | «» |
NAME    «»
NAME: |\n  «»
NAME:\n  «»
- name: NAME\n  value: «»
<key>NAME</key>\n  <string>«»</string>
""".strip().split("\n")

LETTERS = string.ascii_letters + string.digits
SIGNS = LETTERS + "!#$%&()*+,-./:;<=>?@[]^_{|}~"


def leaks(names, syntaxes, alphabets):
    chance, found = random.Random(1), []
    for name, syntax in product(names.split(), syntaxes):
        alphabet = chance.choice(alphabets)
        value = chance.choice(LETTERS if alphabet == SIGNS else alphabet)
        value += "".join(chance.choices(alphabet, k=chance.randint(20, 40)))
        text = syntax.replace(r"\n", "\n").replace("NAME", name).replace("«»", value)
        found += [text] if traces(Sample("", text, [value]), mask(text)) else []
    return found


def test_no_random_value_leaks_under_any_name_in_any_syntax():
    alphabets = [LETTERS, "0123456789abcdef", LETTERS + "+/", LETTERS + "-_"]
    assert leaks(CHOSEN + ISSUED, OPEN_SYNTAXES + QUOTED_SYNTAXES + BARE_SYNTAXES, alphabets) == []


def test_no_password_with_signs_leaks():
    assert leaks(CHOSEN, OPEN_SYNTAXES + QUOTED_SYNTAXES, [SIGNS]) == []


def test_short_passwords_with_any_sign_are_masked_in_bare_yaml():
    chance = random.Random(2)
    values = ["".join(chance.choices(SIGNS, k=chance.randint(12, 16))) for _ in range(1000)]
    assert [value for value in values if value[3:9] in mask(f"  password: {value}")] == []


EVERYDAY = r"""
echo "«{16}»" | docker login -u ci --password-stdin
printf '%s' «{16}» | gh auth login --with-token
docker login -u ci --password-stdin <<< "«{16}»"
sqlcmd -S db -U sa -P '«Str0ng!Passw0rd»'
ldapsearch -x -D cn=admin -w «letmein9» -b dc=shop
sqlplus scott/«tiger»@shop
rabbitmqctl add_user app «letmein»
requirepass «{12}»
db.internal:5432:shop:app:«swordfish»
*:*:*:app:«{10}»
      POSTGRES_PASSWORD: ${DB_PASSWORD:-«swordfish»}
const secret = process.env.JWT_SECRET || '«keyboardcat»';
#define WIFI_PASSWORD "«swordfish»"
DB_PASSWORD_REPLICA=«swordfish»
REDIS_CACHE_PASSWORD="«swordfish»"
DB_PASSWORD="«h+$({20}»"
  password: «x1z»
log in as admin / «Hunter22»
my password is «swordfish» and it fails
echo 'MAILER=«{12}»' >> .env.local
tee .env <<'END'\nMAILER="«swordfish»"\nEND
kind: Secret\nmetadata:\n  name: shop\ndata:\n  dsn: «{22}==»
--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-MAILER=«{12}»\n+MAILER=«{14}»
./deploy/.env:3:MAILER=«{12}»
jwt.sign(payload, '«{24}»')
API_KEYS = ["«{32}»", "«{31}»"]
mysqli_connect("localhost", "root", "«Hunter22x»", "shop")
kubectl create secret generic db --from-literal=dsn=«{16}»
ssh-keygen -N '«Hunter22x»' -f deploy
密码：«Hunter22x»
DB_PASSWORD=«correct horse battery»
username,password\nbob,«Hunter22x»
"""

PLAIN = r"""
const result = ok ? "pass" : "fail";
label = secure ? 'password' : 'text'
imagePullSecret: regcred
existingSecret: shop-db
secretName: shop-tls-2024
next_page_token = "{24}"
cache_key = "{32x}"
PASSWORD_MIN_LENGTH=12
PASSWORD_RESET_URL=https://shop.internal/reset
SECRET_NAME="prod-db-2024"
TOKEN_ENDPOINT = "https://shop.internal/oauth2/token"
API_KEY_HEADER = "X-Api-Key"
STRIPE_PUBLISHABLE_KEY=pk_live_{24}
password = args.password or os.environ["DB_PASSWORD"]
password = self._settings["db"]["password"]
password = base64.b64decode(raw[1:]).decode()
password: ${DB_PASSWORD:?required}
password: ${DB_PASSWORD:-}
secret = secrets.token_hex(32)
if not password:\n    raise ValueError("empty")
my password is stored in the vault
Integration tests pass: `go test -tags=integration ./...`
"""


def lines_of(block):
    return [fill(line.replace(r"\n", "\n")) for line in block.strip("\n").split("\n")]


def test_everyday_shapes_are_masked():
    assert [sample.text for sample in lines_of(EVERYDAY) if traces(sample, mask(sample.text))] == []


def test_plain_code_and_names_about_secrets_are_left_alone():
    assert [text for text in mask_all([sample.text for sample in lines_of(PLAIN)]) if kinds_in(text)] == []


def test_json_stays_json():
    text = json.dumps({"env": fill("DB_PASSWORD_PRIMARY={12}\nPORT=1").text, "apiKeyBackup": fill("{24}").text})
    assert json.loads(mask(text)) == {
        "env": "DB_PASSWORD_PRIMARY=[masked:secret]\nPORT=1",
        "apiKeyBackup": "[masked:secret]",
    }
