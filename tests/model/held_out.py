"""The held-out part of the model-labelled set. It is only ever scored.

Do not change a rule to pass one of these. To work on a miss, move it to `labelled.py`, and write a
new one here.
"""

from tests.model.labelled import cases

KEYS = {
    "OpenAI service": "sk-svcacct-<u120>",
    "GitHub OAuth": "gho_<a36>",
    "Slack app": "xapp-1-A<C10>-<d13>-<h64>",
    "Resend": "re_<a8>_<a24>",
    "Cerebras": "csk-<l48>",
    "Fireworks": "fw_<a24>",
    "Tavily": "tvly-<a32>",
    "Figma": "figd_<u40>",
    "Airtable": "pat<a14>.<h64>",
    "Mapbox": "sk.eyJ<a60>.<a22>",
    "Heroku": "HRKU-<u60>",
    "Brevo": "xkeysib-<h64>-<a16>",
    "Pinecone": "pcsk_<a6>_<a63>",
    "Render": "rnd_<a28>",
    "CircleCI": "CCIPAT_<a22>_<h40>",
}
SURROUNDINGS = [
    "ключ{}тут",
    "「{}」",
    "**{}**",
    "[{}](x)",
    "key%3D{}%26",
    "\\t{}",
    "これは{}です",
    "=>{}<=",
    "#{}",
]
FORMS = [
    *(
        "Secret access key: «base64»",
        "DB password → «plain»",
        "Mot de passe : «plain»",
        "Admin PIN: «digits»",
    ),
    *(
        "my password's «password»",
        "user: app, password: «letters»",
        "Client secret = «key»",
        "パスワード：«plain»",
    ),
    *(
        "ALTER ROLE app WITH PASSWORD '«dotted»';",
        "GRANT ALL ON *.* TO a IDENTIFIED BY '«phrase»';",
    ),
    *(
        '{"name": "REDIS_PASSWORD", "value": "«digits»"}',
        '<add key="DbPassword" value="«plain»" />',
    ),
    *('<property name="password" value="«password»"/>', "stringData:\n  password: «dotted»"),
    *(
        "ldapsearch -D cn=admin -w «plain»",
        "zip -P «plain» a.zip b",
        "smbclient -U me%«plain» //h/share",
    ),
    *(
        "PGPASSWORD=«letters» psql -h db",
        "az login --service-principal -u a -p «key»",
        "vault login «key»",
    ),
    *("gh secret set TOKEN --body «key»", "docker build --build-arg NPM_TOKEN=«uuid» ."),
    *(
        "redis://:«plain»@cache:6379/0",
        "mongodb+srv://app:«password»@c0.test/db",
        "amqp://a:«digits»@mq/",
    ),
    *(
        "Server=db;User Id=sa;Password=«password»;",
        "AccountName=a;AccountKey=«base64»;EndpointSuffix=x",
    ),
    *(
        "spring.datasource.password=«dotted»",
        "ansible_become_pass: «plain»",
        "PrivateKey = «base64»",
    ),
    *('password := "«letters»"', 'let apiKey: String = "«key»"', "'secret' => env('S', '«key»'),"),
    *(
        'login(user="a", password="«digits»")',
        "smtp.login('me', '«plain»')",
        "setx API_TOKEN «key»",
    ),
    *("X-Api-Key: «uuid»", "x-auth-token: «hex»", "https://api.test/v1?access_token=«key»&x=1"),
]
HARMLESS = [
    *(
        "commit <h40>",
        "sha256:<h64>",
        "node_modules/.pnpm/a@1.0.0_<l26>",
        "trace_id=<h32>",
        "msg_01<a22>",
    ),
    *(
        "password: Optional[str] = None",
        "token = tokens[index]",
        "secret = os.environ['SECRET']",
        "key = item.key",
    ),
    *(
        "Enter password:",
        "password must not be empty",
        "Reset your password: click the link",
        "tokens: 12000",
    ),
    *(
        '"js-tokens": "4.0.0"',
        "auth: required",
        "API_KEY=<your key>",
        "password: ********",
        "mysql -u a -p",
    ),
    *(
        "user.setPassword(password);",
        'variable "db_password" {\n  type = string\n}',
        "ssh -p 22 a@b",
        "pwd: /srv/app",
    ),
    *(
        "identified by the reviewer",
        "sort_key: name",
        "secretKeyRef:\n  name: db",
        "http://a.test:80/x@y",
    ),
]
CASES = cases(KEYS, SURROUNDINGS, FORMS, HARMLESS, seed=3)
