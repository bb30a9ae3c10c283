"""Tokens that are known by their provider's prefix. These rules are of version 2; see rules.py."""

from backtrail.masking.pattern_parts import START
from backtrail.masking.rule import Rule, value_rule
from backtrail.masking.values import (
    is_token,
)

_ALNUM, _WORD, _DOTTED, _BASE64 = "[A-Za-z0-9]", r"[\w-]", r"(?:\.?[\w-])", r"(?:[\w+/=-]|\\/)"
_HEX, _CAPITAL = "[a-f0-9]", "[A-Z0-9]"

# Kind, prefixes, the characters that follow, and the fewest of them.
_TOKENS = (
    ("anthropic-key", "sk-ant-", _WORD, 20),
    ("openrouter-key", "sk-or-v1-", _ALNUM, 32),
    ("langfuse-key", "sk-lf-", _WORD, 30),
    ("openai-key", "sk-", _WORD, 20),
    ("groq-key", "gsk_", _ALNUM, 30),
    ("xai-key", "xai-", _ALNUM, 40),
    ("perplexity-key", "pplx-", _ALNUM, 32),
    ("cerebras-key", "csk-", _ALNUM, 32),
    ("nvidia-key", "nvapi-", _WORD, 40),
    ("huggingface-token", "hf_", _ALNUM, 30),
    ("replicate-token", "r8_", _ALNUM, 30),
    ("langsmith-key", "lsv2_pt_ lsv2_sk_", _WORD, 30),
    ("pinecone-key", "pcsk_", _WORD, 40),
    ("tavily-key", "tvly-", _WORD, 24),
    ("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w", 20),
    ("gitlab-token", "glpat- gldt- glrt- glptt- glcbt- gloas-", _DOTTED, 20),
    ("atlassian-token", "ATATT3 ATCTT3 ATBB", _BASE64, 28),
    ("aws-access-key", "AKIA ASIA", _CAPITAL, 16),
    ("aws-session-token", "IQoJb3JpZ2lu FwoGZXIvYXdz", _BASE64, 40),
    ("aws-bedrock-key", "ABSKQmVkcm9j bedrock-api-key-", _BASE64, 40),
    ("google-api-key", "AIza", _WORD, 30),
    ("google-oauth-token", "ya29. 1//0", _DOTTED, 30),
    ("google-client-secret", "GOCSPX-", _WORD, 20),
    ("alibaba-key", "LTAI", _ALNUM, 16),
    ("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", _ALNUM, 40),
    ("heroku-key", "HRKU-", _WORD, 30),
    ("fly-token", "fo1_ fm1r_ fm2_", _BASE64, 40),
    ("netlify-token", "nfp_", _ALNUM, 30),
    ("vercel-token", "vcp_ vck_", _ALNUM, 24),
    ("render-key", "rnd_", _ALNUM, 24),
    ("tailscale-key", "tskey-", _WORD, 20),
    ("vault-token", "hvs. hvb. hvr.", _WORD, 24),
    ("doppler-token", "dp.pt. dp.st. dp.sa. dp.ct.", _DOTTED, 36),
    ("onepassword-token", "ops_eyJ", _BASE64, 40),
    ("pulumi-token", "pul-", _HEX, 40),
    ("databricks-token", "dapi", _HEX, 32),
    ("supabase-key", "sbp_ sb_secret_", _WORD, 24),
    ("planetscale-token", "pscale_tkn_ pscale_pw_ pscale_oauth_", _DOTTED, 30),
    ("neon-password", "npg_", _ALNUM, 12),
    ("npm-token", "npm_", _ALNUM, 32),
    ("pypi-token", "pypi-AgE", _WORD, 30),
    ("rubygems-key", "rubygems_", _HEX, 40),
    ("docker-token", "dckr_pat_ dckr_oat_", _WORD, 20),
    ("artifactory-token", "AKCp cmVmdGtu", _ALNUM, 50),
    ("circleci-token", "CCIPAT_ CCIPRJ_", _WORD, 40),
    ("buildkite-token", "bkua_", _ALNUM, 40),
    ("sonar-token", "squ_ sqp_ sqa_", _HEX, 40),
    ("slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xapp-", _WORD, 16),
    ("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_", _ALNUM, 16),
    ("webhook-secret", "whsec_", _BASE64, 24),
    ("square-token", "sq0atp- sq0csp-", _WORD, 22),
    ("shopify-token", "shpat_ shpss_ shpca_ shppa_", _ALNUM, 32),
    ("sendgrid-key", "SG.", _DOTTED, 50),
    ("brevo-key", "xkeysib-", _WORD, 40),
    ("twilio-key", "SK", _HEX, 32),
    ("linear-key", "lin_api_ lin_oauth_", _ALNUM, 32),
    ("notion-token", "ntn_", _ALNUM, 40),
    ("figma-token", "figd_", _WORD, 30),
    ("postman-key", "PMAK-", _WORD, 40),
    ("sentry-token", "sntrys_ sntryu_", _BASE64, 40),
    ("grafana-token", "glsa_ glc_", _BASE64, 32),
    ("newrelic-key", "NRAK- NRII-", _WORD, 24),
    ("posthog-key", "phx_", _ALNUM, 40),
    ("mapbox-token", "sk.eyJ", _DOTTED, 40),
    ("age-key", "AGE-SECRET-KEY-1", _CAPITAL, 50),
    # The first line of a PEM key, encoded once more, as Kubernetes keeps it.
    ("private-key", "LS0tLS1CRUdJTiBSU0EgUFJJ LS0tLS1CRUdJTiBQUklW LS0tLS1CRUdJTiBFQyBQUklW", _BASE64, 40),
)


def _any_of(prefixes: str) -> str:
    return "(?:" + "|".join(sorted(prefixes.replace(".", r"\.").split())) + ")"


def _token(kind: str, prefixes: str, body: str, fewest: int) -> Rule:
    alphabet = {_HEX: "x", _CAPITAL: "A"}.get(body, "")
    sample = " or ".join(f"«{prefix}{{{fewest + 4}{alphabet}}}»" for prefix in prefixes.split())
    start = _any_of(prefixes)
    return value_rule(kind, f"{START}({start}{body}{{{fewest},}})", sample, is_token, f"{START}{start}{body}{{4}}")


TOKEN_RULES = tuple(_token(*row) for row in _TOKENS)
ANY_TOKEN_HINT = START + _any_of(" ".join(prefixes for _, prefixes, _, _ in _TOKENS)) + r"[\w+/\\=.-]{8}"
