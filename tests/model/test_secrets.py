"""What is masked, and what is left alone."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clikae.model.secrets import masked, rules, secrets_in
from tests.model import labelled

SECRETS = [
    *(
        prefix + "Ab1" * 12
        for prefix in (
            "sk-ant-",
            "sk-proj-",
            "xai-",
            "ghp_",
            "github_pat_",
            "xoxb-",
            "sk_live_",
            "AIza",
        )
    ),
    *(
        prefix + "Ab1" * 12
        for prefix in (
            "sbp_ r8_ ntn_ pplx- tskey-auth- ATATT sntrys_ dckr_pat_ 1//0 bot123456789:AA"
        ).split()
    ),
    *(prefix + "0f" * 16 for prefix in ("dapi", "SK", "key-")),
    "AKIA" + "A1" * 8,
    "eyJhbGciOiJub25lIn0.eyJzdWIiOiJtYWRlLXVwIn0.sig",
]


@given(st.sampled_from(SECRETS), st.sampled_from(["", "key: ", '"', "(", "use\n"]))
def test_keys_are_masked_by_their_shape(secret, before):
    assert secret[-12:] not in masked(f"{before}{secret} and on")


@pytest.mark.parametrize(
    "text",
    [
        *(
            "postgres://u:S3cr3t99@db/x",
            "DB_PASSWORD=ab&S3cr3t99;x",
            "DB_PASS=S3cr3t99",
            "SECRET_KEY_BASE=S3cr3t99",
            "mysql -u me -pS3cr3t99",
            "curl -u me:S3cr3t99",
            '"password" => "two S3cr3t99"',
            "token: S3cr3t99",
            json.dumps({"client_secret": "S3cr3t99"}),
        ),
        *("Authorization: Bearer S3cr3t99S3cr3t99", "--token S3cr3t99", "the password is S3cr3t99"),
        "-----BEGIN RSA PRIVATE KEY-----\nS3cr3t99",
    ],
)
def test_secrets_are_masked_by_their_label(text):
    assert "S3cr3t99" not in masked(text)


@pytest.mark.parametrize(
    "form",
    [
        *(
            'password   = "{}"',
            "password:\t{}",
            'apiKey := "{}"',
            'api_key: str = "{}"',
            'var token string = "{}"',
        ),
        *(
            'os.environ["API_KEY"] = "{}"',
            'STRIPE_KEY = "{}"',
            "OPENAI_KEY: {}",
            "secret_key_base: {}",
        ),
        *(
            "<password>{}</password>",
            "Uid=sa;Pwd={};Server=db",
            "aws configure set aws_secret_access_key {}",
        ),
        *(
            "machine db\n  login me\n  password {}\n",
            '"auth": "{}"',
            "//db/:_auth={}",
            "client-key-data: {}",
        ),
        *(
            "Authorization: Token {}",
            "Cookie: {}=1; b=2",
            "https://{}@db/x.git",
            "https://db/c?sv=1&sig={}&sp=r",
        ),
        *("https://discordapp.com/api/webhooks/{}", "postgres://u:p@{}@db/x"),
    ],
)
def test_a_secret_is_masked_and_its_setting_stays(form):
    expected = form.replace("{}=1; b=2", "{}").replace("p@{}", "{}").format("[masked]")
    assert masked(form.format("a1B2c3D4" * 4)) == expected


@pytest.mark.parametrize(
    "text",
    [
        *(
            'SORT_KEY = "created_at_descending"',
            "cache_key = sha256digest(text)",
            "token   := scanner.Next()",
        ),
        *(
            "api_key: str = None",
            '"auth": "authentication"',
            "PWD=/home/dev",
            "the login and password are wrong",
        ),
        *(
            "ssh://git@db/x",
            "<password>${PASSWORD}</password>",
            "Cookie: a=$value",
            "token    = current",
        ),
        "public_key: X448PublicKey",
        "token = parse(line)",
        "token = request.headers",
        "password: string;",
        "max_token=100000",
        "PASSWORD=$DB_PASSWORD",
        "max_tokens=100000",
        "the bearer instrument",
        "task-list-of-many-things-to-do",
    ],
)
def test_ordinary_text_is_not(text):
    assert masked(text) == text


KEY = "sk-ant-api03-" + "Ab1" * 12


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (f"我的金鑰是{KEY}請保密", KEY[-12:]),
        ("API key: q7Lm2xVb9Rt4", "q7Lm2xVb9Rt4"),
        ("CREATE USER app PASSWORD 'q7Lm2xVb';", "q7Lm2xVb"),
        ("- name: DB_PASSWORD\n  value: q7Lm2xVb\n", "q7Lm2xVb"),
        ('{"name":"DB_PASSWORD","value":"q7Lm2xVb"}', "q7Lm2xVb"),
        ("- {name: DB_PASSWORD, value: q7Lm2xVb}", "q7Lm2xVb"),
        ("API key:\nq7Lm2xVb9Rt4", "q7Lm2xVb9Rt4"),
        ("sshpass -p q7Lm2xVb ssh db", "q7Lm2xVb"),
        ("postgres://u:ab/q7Lm2xVb@db", "q7Lm2xVb"),
        ("password: 48291736", "48291736"),
        ("DB_PASSWORD=horse.staple.42", "horse.staple.42"),
    ],
)
def test_a_secret_is_in_neither_a_redacted_export_nor_a_brief(clikae, text, secret):
    session = clikae.session(clikae.claude("a"), f"Here is the set-up.\n{text}")
    for result in (clikae("export", session.id, "--redact"), clikae("handoff", "claude")):
        assert "Here is the set-up" in result.out
        assert secret not in result.out


def test_each_rule_masks_its_own_example():
    for rule in rules.RULES.values():
        assert "a1B2c3D4" not in masked(rule.example.replace("X", "a1B2c3D4" * 4)), rule.example


@pytest.mark.parametrize(
    ("group", "least", "most"), [("key", 1, 1), ("labelled", 0.9, 1), ("harmless", 0, 0.05)]
)
def test_the_labelled_set_is_masked_at_the_stated_rates(group, least, most):
    cases = [case for case in labelled.CASES if case.group == group]
    found = [
        labelled.is_hit(case, secrets_in(case.text)) if case.secret else secrets_in(case.text)
        for case in cases
    ]
    assert least <= sum(map(bool, found)) / len(cases) <= most
