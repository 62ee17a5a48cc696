"""The held-out part of the model-labelled set. It was written before the rules, and is only ever scored.

Do not change a rule to pass one of these. To work on a miss, move it to `labelled.py`, and write a new one here.
"""

from tests.redaction.labelled import cases

KEYS = {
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
    *("這是{}謝謝", "รหัสคือ{}ครับ", "clé{}", "🔑{}🔑", "<td>{}</td>", "TOKEN_{}", "see%20{}%20now", "_{}_"),
    *("a,b,{},c", "line\\r\\n{}", "（{}）", "+{}", "andthen{}"),
]
FORMS = [
    *("Your API token: «key»", "App secret:  «hex»", "Signing secret «hex»", "here's my api key «key», use it"),
    *("license key: «uuid»", "root pw: «plain»", "login admin / «password»", "Passwort: «plain»", "비밀번호: «plain»"),
    *("CREATE LOGIN app WITH PASSWORD = N'«password»';", "SET PASSWORD FOR 'a'@'h' = '«plain»';"),
    *("create user scott identified by «plain»;", "CREATE ROLE r LOGIN ENCRYPTED PASSWORD '«digits»'"),
    "+        - name: SMTP_PASS\n+          value: '«password»'",
    "- value: «plain»\n  name: ADMIN_PASSWORD",
    '{ name = "DB_PASSWORD", value = "«dotted»" }',
    '{\n  "ParameterKey": "MasterUserPassword",\n  "ParameterValue": "«plain»"\n}',
    'variable "db_password" {\n  default = "«password»"\n}',
    "kubectl create secret generic db --from-literal=password=«plain»",
    *('sshpass -p "«dotted»" rsync -a . h:', "SSHPASS=«plain» sshpass -e ssh h", "mongosh -u a -p «plain» db"),
    *("sqlcmd -S db -U sa -P '«password»'", "openssl pkcs12 -export -passout pass:«plain»", "htpasswd -b f me «plain»"),
    *("keytool -list -storepass «letters»", "echo 'root:«plain»' | chpasswd", "wget --http-password=«plain» x.test"),
    *("mysql+pymysql://root:«slashed»@10.0.0.2:3306/a", "smtp://me@x.test:«plain»@mail.test:587"),
    *("jdbc:postgresql://db/a?user=a&password=«dotted»", "root:«plain»@tcp(db:3306)/shop", "ftp://a:«dotted»@h/"),
    *(
        "POSTGRES_PASSWORD: «digits»",
        "      - MYSQL_ROOT_PASSWORD=«letters»",
        "wifi password: «digits»",
        'psk="«phrase»"',
    ),
    *("requirepass «plain»", "storePassword '«plain»'", '$password = "«password»";', ':password "«plain»"'),
    *('conn.setPassword("«password»");', "auth=('admin', '«password»')", "os.getenv('SECRET_KEY', '«key»')"),
    *(
        "DB_PASSWORD=${DB_PASSWORD:-«plain»}",
        "set -x GITHUB_TOKEN «hex»",
        "$env:API_KEY = '«key»'",
        "db:5432:shop:app:«plain»",
    ),
    *("PRIVATE-TOKEN: «key»", "Proxy-Authorization: Basic «base64»", "Set-Cookie: session=«key»; HttpOnly"),
    *("Ocp-Apim-Subscription-Key: «hex»", '"refresh_token":"«base64»"', "client_secret%3D«key»%26scope%3Dall"),
    *("<key>APIKey</key>\n<string>«hex»</string>", "password: |\n  «password»\n", "encryption_key: «base64»"),
    "-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n«base64»\n-----END PGP PRIVATE KEY BLOCK-----",
]
HARMLESS = [
    *('etag: "<h32>"', "request id req_<a24>", "tool_use_id: toolu_01<a22>", "ssh-ed25519 AAAAC3Nza<b59> dev"),
    *(
        "dist/assets/index-<a8>.js",
        "cache key: linux-node-20",
        "password = getpass.getpass()",
        "password: z.string().min(8),",
    ),
    *("const token = await getToken();", "self.secret = secret", "password = hashed_password", "token: accessToken,"),
    *("def login(password: SecretStr):", 'Password string `json:"password"`', "password VARCHAR(255) NOT NULL,"),
    *(
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "password: !secret db_password",
        "password = var.db_password",
        "API_KEY=...",
    ),
    *("OPENAI_API_KEY=sk-...", "Authorization: Bearer $TOKEN", "Authorization: Bearer <token>", "password=%s"),
    *(
        "The API key is missing.",
        "Invalid token: expired",
        "Unexpected token '}' at line 3",
        "Password: must be 8 characters",
    ),
    *('<input type="password" name="password">', "PasswordAuthentication no", "id-token: write", 'eos_token = "</s>"'),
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
    *("flask-sqlalchemy-migrations-v2", "sk-learn-compatible-estimators", "ASIAPACIFICREGION", "KEY_LEFTCTRL=29"),
    *("tokenizer = AutoTokenizer.from_pretrained(name)", "private_key = ~/.ssh/id_ed25519", '"jsonwebtoken": "^9.0.2"'),
    *("12 passed, 0 failed", "pass: 1204", "cat /etc/passwd: Permission denied", "-----BEGIN PUBLIC KEY-----\n<b64>"),
    *("密碼是必填的", "secret = base64.b64decode(raw)", "Author: Dev <dev at example>", "--token-file ./token.txt"),
]
CASES = cases(KEYS, SURROUNDINGS, FORMS, HARMLESS, seed=2)
