"""A model-labelled set of made-up secrets, and of harmless text.

The masking rules are tuned on this part.

A form is text with one «kind» in it, which is replaced by a random value of that kind. Values are
built when the set is, so that no file holds anything that looks like a live key.
"""

import base64
import json
import random
import re
import string
from typing import NamedTuple

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "_-",
    "b": string.ascii_letters + string.digits + "+/",
    "h": "0123456789abcdef",
    "d": string.digits,
    "l": string.ascii_lowercase,
    "C": string.ascii_uppercase + "234567",
}
# In a recipe, <a20> is 20 characters of alphabet a.
KINDS = {
    "key": "<a12>7<a19>",
    "hex": "<h32>",
    "base64": "<b20>4<b21>==",
    "password": "Tr<l3>4<a4>!<d2>",
    "plain": "<l7><d2>",
    "letters": "<l11>",
    "digits": "4<d7>",
    "dotted": "<l5>.<l6>.<d2>",
    "slashed": "<l2>/<a6>9",
    "phrase": "<l6> <l5> <l7>",
    "uuid": "<h8>-<h4>-4<h3>-a<h3>-<h12>",
}


class Case(NamedTuple):
    group: str
    text: str
    secret: str | None = None


def _value(recipe, rng):
    if recipe == "jwt":
        parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": _value("<d12>", rng), "exp": 1900000000})
        encoded = (
            base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")
            for part in parts
        )
        return ".".join([*encoded, _value("<u42>A", rng)])
    return re.sub(
        r"<(\w)(\d+)>",
        lambda part: "".join(rng.choices(ALPHABETS[part[1]], k=int(part[2]))),
        recipe,
    )


def cases(keys, surroundings, forms, harmless, seed=1):
    """Each provider's key in plain prose and in two other surroundings, then each form, then the
    harmless texts.
    """
    rng = random.Random(seed)
    made = []
    for number, recipe in enumerate(keys.values()):
        for around in (
            "I pasted {} there",
            *(surroundings[(2 * number + n) % len(surroundings)] for n in (0, 1)),
        ):
            secret = _value(recipe, rng)
            made.append(Case("key", around.replace("{}", secret), secret))
    for form in forms:
        before, kind, after = re.split("[«»]", form)
        secret = _value(KINDS[kind], rng)
        made.append(Case("labelled", before + secret + after, secret))
    return made + [Case("harmless", _value(text, rng)) for text in harmless]


def is_hit(case, spans):
    """Whether every character of the secret is covered. Part of one counts as a miss."""
    start = case.text.index(case.secret)
    covered = {at for begin, end in spans for at in range(begin, end)}
    return covered >= set(range(start, start + len(case.secret)))


KEYS = {
    "Anthropic": "sk-ant-api03-<u93>AA",
    "Anthropic OAuth": "sk-ant-oat01-<u93>AA",
    "OpenAI": "sk-proj-<u74>T3BlbkFJ<u73>A",
    "xAI": "xai-<a80>",
    "Google API": "AIza<u34>A",
    "Google OAuth": "ya29.<u120>A",
    "AWS": "AKIA<C16>",
    "GitHub": "ghp_<a36>",
    "GitHub fine-grained": "github_pat_11<a20>_<a59>",
    "GitLab": "glpat-<a20>",
    "Slack": "xoxb-<d12>-<d13>-<a24>",
    "Stripe": "sk_live_<a24>",
    "npm": "npm_<a36>",
    "PyPI": "pypi-AgEIcHlwaS5vcmc<u70>A",
    "Hugging Face": "hf_<l34>",
    "SendGrid": "SG.<a22>.<a43>",
    "Telegram": "7<d9>:AA<a33>",
    "Vault": "hvs.<a95>",
    "DigitalOcean": "dop_v1_<h64>",
    "Groq": "gsk_<a52>",
    "Doppler": "dp.pt.<a43>",
    "Grafana": "glsa_<a32>_<h8>",
    "Postman": "PMAK-<h24>-<h34>",
    "JWT": "jwt",
    "Anthropic admin": "sk-ant-admin01-<u93>AA",
    "OpenRouter": "sk-or-v1-<h64>",
    "DeepSeek": "sk-<h32>",
    "GitHub app": "ghs_<a36>",
    "AWS temporary": "ASIA<C16>",
    "Slack user": "xoxp-<d12>-<d12>-<d13>-<h32>",
    "Stripe restricted": "rk_live_<a99>",
    "Shopify": "shpss_<h32>",
    "Perplexity": "pplx-<a48>",
    "Replicate": "r8_<a37>",
    "Linear": "lin_api_<a40>",
    "Pulumi": "pul-<h40>",
    "PlanetScale": "pscale_tkn_<a43>",
    "RubyGems": "rubygems_<h48>",
    "NVIDIA": "nvapi-<a64>",
    "New Relic": "NRAK-<C27>",
    "Square": "sq0atp-<a22>",
    "Databricks": "dapi<h32>",
    "LangSmith": "lsv2_pt_<h32>_<h10>",
    "Netlify": "nfp_<a36>",
}
SURROUNDINGS = [
    *(
        "我的金鑰是{}，請保密",
        "キーは{}です",
        "키는{}입니다",
        "ключ{}",
        "use_{}",
        "mykeyis{} ok",
        "1{}",
        "`{}`",
    ),
    *(
        '{"text": "one\\n{}\\ntwo"}',
        "?next=%2F%3Fk%3D{}&x=1",
        "\x1b[32m{}\x1b[0m",
        "**{}**",
        "\\u662f{}",
        "-{}",
    ),
    *(
        "這是{}謝謝",
        "รหัสคือ{}ครับ",
        "clé{}",
        "🔑{}🔑",
        "<td>{}</td>",
        "TOKEN_{}",
        "see%20{}%20now",
        "_{}_",
    ),
    *("a,b,{},c", "line\\r\\n{}", "（{}）", "+{}", "andthen{}"),
]
FORMS = [
    *(
        "API key: «key»",
        "api key = «hex»",
        "Access token: «key»",
        "Client Secret: «key»",
        "Secret key - «key»",
    ),
    *("CREATE USER app WITH PASSWORD '«password»';", "ALTER ROLE app PASSWORD '«letters»';"),
    *(
        "CREATE USER 'a'@'%' IDENTIFIED BY '«plain»';",
        "ALTER USER a IDENTIFIED WITH sha2 BY '«phrase»';",
    ),
    "env:\n  - name: DB_PASSWORD\n    value: «plain»\n",
    '- name: API_TOKEN\n  value: "«key»"',
    '{"name": "DB_PASSWORD", "value": "«letters»"}',
    "    12\t  - name: REDIS_PASSWORD\n    13\t    value: «dotted»",
    *(
        "sshpass -p «plain» ssh deploy@db",
        "sshpass -p '«phrase»' scp a b:",
        "sshpass -p«digits» ssh db",
    ),
    *(
        "mysql -h db -u root -p«plain» shop",
        "redis-cli -h cache -a «plain» ping",
        "docker login -u me -p «plain» r.io",
    ),
    *(
        "curl -u me:«password» https://x.test",
        "tool --password «plain»",
        "tool --api-key=«hex» run",
    ),
    *(
        "postgres://u:«slashed»@db/x",
        "redis://:«plain»@cache:6379/0",
        "mongodb+srv://app:«password»@c0.example.net",
    ),
    *(
        "amqp://guest:«digits»@mq",
        "https://«key»@git.example.com/a.git",
        "https://x.test/v1?api_key=«hex»&q=1",
    ),
    *("password: «digits»", "password=«digits»", "DB_PASSWORD=«digits»", '"password": "«digits»"'),
    *(
        "password: «dotted»",
        "DB_PASSWORD=«dotted»",
        "password = '«dotted»'",
        "spring.datasource.password=«dotted»",
    ),
    *(
        "password: «letters»",
        "PGPASSWORD=«plain» psql",
        "export MYSQL_PWD=«plain»",
        "db_pass = '«plain»'",
    ),
    *(
        "the password is «plain»",
        "My password is «digits».",
        "密碼是«plain»",
        "密码：«password»",
        "パスワード: «plain»",
    ),
    *(
        "**Password:** `«plain»`",
        "| password | «password» |",
        'passphrase = "«phrase»"',
        "Password => '«plain»'",
    ),
    *(
        "Authorization: Bearer «key»",
        "Authorization: Basic «base64»",
        "x-api-key: «uuid»",
        "Cookie: sid=«key»",
    ),
    *(
        "Server=db;User Id=sa;Password=«password»;",
        "AccountKey=«base64»;EndpointSuffix=x",
        "<password>«plain»</password>",
    ),
    *(
        '<add key="ApiKey" value="«hex»" />',
        "define('DB_PASSWORD', '«password»');",
        'os.environ["API_KEY"] = "«key»"',
    ),
    *(
        "aws_secret_access_key = «base64»",
        "machine db login me password «plain»",
        "//r.test/:_authToken=«uuid»",
    ),
    *(
        '{\\"client_secret\\": \\"«key»\\"}',
        'const apiKey: string = "«key»";',
        "ENV SECRET_KEY «key»",
        "JWT_SECRET=«letters»",
    ),
    "-----BEGIN RSA PRIVATE KEY-----\n«base64»\n-----END RSA PRIVATE KEY-----",
    "https://hooks.slack.com/services/T0AAAAAAA/B0AAAAAAA/«key»",
    *(
        "Your API token: «key»",
        "App secret:  «hex»",
        "Signing secret «hex»",
        "here's my api key «key», use it",
    ),
    *(
        "license key: «uuid»",
        "root pw: «plain»",
        "login admin / «password»",
        "Passwort: «plain»",
        "비밀번호: «plain»",
    ),
    *("CREATE LOGIN app WITH PASSWORD = N'«password»';", "SET PASSWORD FOR 'a'@'h' = '«plain»';"),
    *(
        "create user scott identified by «plain»;",
        "CREATE ROLE r LOGIN ENCRYPTED PASSWORD '«digits»'",
    ),
    "+        - name: SMTP_PASS\n+          value: '«password»'",
    "- value: «plain»\n  name: ADMIN_PASSWORD",
    '{ name = "DB_PASSWORD", value = "«dotted»" }',
    '{\n  "ParameterKey": "MasterUserPassword",\n  "ParameterValue": "«plain»"\n}',
    'variable "db_password" {\n  default = "«password»"\n}',
    "kubectl create secret generic db --from-literal=password=«plain»",
    *(
        'sshpass -p "«dotted»" rsync -a . h:',
        "SSHPASS=«plain» sshpass -e ssh h",
        "mongosh -u a -p «plain» db",
    ),
    *(
        "sqlcmd -S db -U sa -P '«password»'",
        "openssl pkcs12 -export -passout pass:«plain»",
        "htpasswd -b f me «plain»",
    ),
    *(
        "keytool -list -storepass «letters»",
        "echo 'root:«plain»' | chpasswd",
        "wget --http-password=«plain» x.test",
    ),
    *("mysql+pymysql://root:«slashed»@10.0.0.2:3306/a", "smtp://me@x.test:«plain»@mail.test:587"),
    *(
        "jdbc:postgresql://db/a?user=a&password=«dotted»",
        "root:«plain»@tcp(db:3306)/shop",
        "ftp://a:«dotted»@h/",
    ),
    *(
        "POSTGRES_PASSWORD: «digits»",
        "      - MYSQL_ROOT_PASSWORD=«letters»",
        "wifi password: «digits»",
        'psk="«phrase»"',
    ),
    *(
        "requirepass «plain»",
        "storePassword '«plain»'",
        '$password = "«password»";',
        ':password "«plain»"',
    ),
    *(
        'conn.setPassword("«password»");',
        "auth=('admin', '«password»')",
        "os.getenv('SECRET_KEY', '«key»')",
    ),
    *(
        "DB_PASSWORD=${DB_PASSWORD:-«plain»}",
        "set -x GITHUB_TOKEN «hex»",
        "$env:API_KEY = '«key»'",
        "db:5432:shop:app:«plain»",
    ),
    *(
        "PRIVATE-TOKEN: «key»",
        "Proxy-Authorization: Basic «base64»",
        "Set-Cookie: session=«key»; HttpOnly",
    ),
    *(
        "Ocp-Apim-Subscription-Key: «hex»",
        '"refresh_token":"«base64»"',
        "client_secret%3D«key»%26scope%3Dall",
    ),
    *(
        "<key>APIKey</key>\n<string>«hex»</string>",
        "password: |\n  «password»\n",
        "encryption_key: «base64»",
    ),
    "-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n«base64»\n-----END PGP PRIVATE KEY BLOCK-----",
]
HARMLESS = [
    *(
        "commit <h40>",
        "sha256:<h64>",
        "id: <h8>-<h4>-4<h3>-a<h3>-<h12>",
        '"integrity": "sha512-<b86>=="',
    ),
    *(
        "password = request.form['password']",
        "password = self.password",
        "password: str",
        "password: string;",
    ),
    *(
        "connect(user=user, password=password)",
        "token = lexer.next_token()",
        "token = tokens[0]",
        "max_tokens=100000",
    ),
    *(
        "password: ${DB_PASSWORD}",
        "password: {{ vault_password }}",
        "API_KEY=<your key>",
        "API_KEY=your-api-key-here",
    ),
    *(
        "PASSWORD=$DB_PASSWORD",
        "api_key = os.environ['KEY']",
        "apiKey: process.env.API_KEY,",
        "password: ********",
    ),
    *(
        "The password is incorrect.",
        "Enter password: ",
        "API key: required",
        "Reset your password: click the link",
    ),
    *(
        "- name: DB_HOST\n  value: postgres.internal",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:",
    ),
    *(
        "secretName: tls-certificate",
        "password_file: /run/secrets/db",
        "PASSWORD_MIN_LENGTH=12",
        "token_type: bearer",
    ),
    *(
        "https://example.com:8080/users/@me",
        "http://localhost:3000/@vite/client",
        "git@github.com:a/b.git",
    ),
    *(
        "mkdir -p build/output",
        "ssh -p 2222 host",
        "docker run -p 8080:80 -u 1000:1000 nginx",
        "mysql -u root -p shop",
    ),
    *(
        "risk-assessment-of-the-migration-plan",
        "task-list-of-many-things-2026",
        "disk-usage-report-for-volume-01",
    ),
    *(
        "npm_config_registry_override",
        "hf_hub_download_with_retries",
        "PWD=/home/dev/project",
        "primary key: user_id",
    ),
    *(
        'SORT_KEY = "created_at_descending"',
        "tests/test_token.py::test_expiry PASSED",
        "src/token.py:120: error",
    ),
    *(
        "if password == confirmation:",
        "password_hash = bcrypt(password)",
        '"password": "Password",',
        "secret: true",
    ),
    *(
        "token: Optional[Token] = None",
        "input_token=128000",
        "the bearer of the message",
        "bypass = enabled",
    ),
    *(
        "SELECT password FROM users WHERE name = 'admin';",
        'key = "ArrowDown"',
        "credentials: 'same-origin'",
    ),
    *(
        'etag: "<h32>"',
        "request id req_<a24>",
        "tool_use_id: toolu_01<a22>",
        "ssh-ed25519 AAAAC3Nza<b59> dev",
    ),
    *(
        "dist/assets/index-<a8>.js",
        "cache key: linux-node-20",
        "password = getpass.getpass()",
        "password: z.string().min(8),",
    ),
    *(
        "const token = await getToken();",
        "self.secret = secret",
        "password = hashed_password",
        "token: accessToken,",
    ),
    *(
        "def login(password: SecretStr):",
        'Password string `json:"password"`',
        "password VARCHAR(255) NOT NULL,",
    ),
    *(
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "password: !secret db_password",
        "password = var.db_password",
        "API_KEY=...",
    ),
    *(
        "OPENAI_API_KEY=sk-...",
        "Authorization: Bearer $TOKEN",
        "Authorization: Bearer <token>",
        "password=%s",
    ),
    *(
        "The API key is missing.",
        "Invalid token: expired",
        "Unexpected token '}' at line 3",
        "Password: must be 8 characters",
    ),
    *(
        '<input type="password" name="password">',
        "PasswordAuthentication no",
        "id-token: write",
        'eos_token = "</s>"',
    ),
    *(
        '- name: TOKEN_TTL\n  value: "3600"',
        "- name: Check password\n  run: make check",
        "passwordLabel: 'Your password'",
    ),
    *(
        "postgres://localhost:5432/shop",
        "postgres://user:${PASS}@db/x",
        "https://registry.test/@scope/pkg",
        "cp -p a.txt b.txt",
    ),
    *(
        "flask-sqlalchemy-migrations-v2",
        "sk-learn-compatible-estimators",
        "ASIAPACIFICREGION",
        "KEY_LEFTCTRL=29",
    ),
    *(
        "tokenizer = AutoTokenizer.from_pretrained(name)",
        "private_key = ~/.ssh/id_ed25519",
        '"jsonwebtoken": "^9.0.2"',
    ),
    *(
        "12 passed, 0 failed",
        "pass: 1204",
        "cat /etc/passwd: Permission denied",
        "-----BEGIN PUBLIC KEY-----\n<b64>",
    ),
    *(
        "密碼是必填的",
        "secret = base64.b64decode(raw)",
        "Author: Dev <dev at example>",
        "--token-file ./token.txt",
    ),
]
CASES = cases(KEYS, SURROUNDINGS, FORMS, HARMLESS)
