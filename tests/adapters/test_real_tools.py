"""Each tank of a tool has its own login, as the real program sees it."""

import json
import subprocess

import pytest

from tests.harness import write
from tests.rig.real_tools import HOST

pytestmark = pytest.mark.tools

# Like the system's own helpers, it has one login for a registry, whichever config asks.
HELPER = """#!/bin/sh
case $1 in
  store) cat > "$HOME/helper.json" ;;
  get) cat "$HOME/helper.json" 2>/dev/null || { echo "credentials not found in native keychain"; exit 1; } ;;
  list) echo {} ;;
esac
"""  # noqa: E501


def init(clikae, engine, *names):
    return [
        clikae.tank(f"{engine}/{name}") for name in names if clikae("init", engine, name).code == 0
    ]


@pytest.mark.parametrize(
    ("engine", "sign_in", "use"),
    [
        ("docker", ["login"], ["manifest", "inspect", f"{HOST}/image:1"]),
        ("helm", ["registry", "login"], ["pull", f"oci://{HOST}/chart", "--version", "1.0.0"]),
    ],
)
def test_registry_logins_stay_apart_beside_a_credential_helper(clikae, tools, engine, sign_in, use):
    clikae.stand_in("docker-credential-secretservice", script=HELPER)
    init(clikae, engine, "alice", "bob", "new")
    for name in ("alice", "bob"):
        done = clikae.spawn(
            engine, name, "--", *sign_in, "-u", name, "--password-stdin", HOST, stdin="made-up"
        )
        assert done.code == 0, done.err
    seen = [tools.who_asks(engine, name, "--", *use) for name in ("alice", "bob", "new")]
    assert seen == [{"alice"}, {"bob"}, set()]


def test_helm_falls_back_on_dockers_login_but_not_on_an_inherited_config(clikae, tools):
    init(clikae, "helm", "a")
    pull = ["helm", "a", "--", "pull", f"oci://{HOST}/chart", "--version", "1.0.0"]
    config = {"auths": {HOST: {"username": "outside", "password": "made-up"}}}
    assert (
        tools.who_asks(
            *pull, HELM_REGISTRY_CONFIG=str(write(clikae.root / "registry.json", config))
        )
        == set()
    )
    write(clikae.home / ".docker/config.json", config)
    assert tools.who_asks(*pull) == {"outside"}


def test_a_docker_tank_keeps_the_users_plugins_and_context(clikae, tools):
    metadata = json.dumps({"SchemaVersion": "0.1.0", "Vendor": "test"})
    plugin = (
        f"#!/bin/sh\n[ $1 = docker-cli-plugin-metadata ] && echo '{metadata}' || echo composing\n"
    )
    write(clikae.home / ".docker/cli-plugins/docker-compose", plugin).chmod(0o755)
    subprocess.run(
        ["docker", "context", "create", "desktop", "--docker", f"host=unix://{clikae.home}/none"],
        check=True,
    )
    subprocess.run(["docker", "context", "use", "desktop"], check=True)
    init(clikae, "docker", "a")
    assert clikae.spawn("docker", "a", "--", "compose").out == "composing\n"
    assert clikae.spawn("docker", "a", "--", "context", "show").out == "desktop\n"


def test_a_terraform_tank_uses_the_block_that_init_asks_for(clikae, tools):
    own = write(
        clikae.home / ".terraform.d/credentials.tfrc.json",
        {"credentials": {HOST: {"token": "my-own"}}},
    )
    before = own.read_text()
    advice = clikae("init", "terraform", "a").out
    write(clikae.project / "main.tf", f'module "m" {{ source = "{HOST}/team/net/aws" }}')
    assert tools.who_asks("terraform", "a", "--", "init") == set()

    block = (
        advice.rpartition("adding `")[2]
        .partition("`")[0]
        .replace("app.terraform.io", HOST)
        .replace("…", "tank")
    )
    write(clikae.tank("terraform/a") / "terraformrc", block)
    assert tools.who_asks("terraform", "a", "--", "init", TF_TOKEN_service_test="outside") == {
        "tank"
    }
    clikae.spawn("terraform", "a", "--", "login", HOST, check=False).refuses(
        "would replace your own login"
    )
    assert own.read_text() == before


def test_gh_tanks_keep_their_own_tokens_beside_a_keyring(clikae, tools, keyring):
    with_token = ["--hostname", HOST, "--with-token"]
    subprocess.run(["gh", "auth", "login", *with_token], input=b"mine", check=True)
    sign_in = clikae("init", "gh", "a").out.rpartition("`clikae ")[2].partition("`")[0].split()
    token = ["auth", "token", "--hostname", HOST]
    assert clikae.spawn("gh", "a", "--", *token).out == "mine\n"  # as init says

    assert clikae.spawn(*sign_in, *with_token, stdin="tanks").code == 0
    assert tools.who_asks("gh", "a", "--", "api", "user", "--hostname", HOST) == {"tanks"}
    assert subprocess.run(["gh", *token], capture_output=True, text=True).stdout == "mine\n"
    assert "tanks" not in [item["secret"] for item in keyring.items(f"gh:{HOST}")]


def test_gcloud_is_not_given_an_outside_token_or_account(clikae, tools):
    init(clikae, "gcloud", "a")
    outside = {"CLOUDSDK_AUTH_ACCESS_TOKEN_FILE": str(write(clikae.root / "token", "outside"))}
    assert (
        "outside"
        not in clikae.spawn(
            "gcloud", "a", "--", "auth", "print-access-token", **outside, check=False
        ).out
    )
    assert clikae.spawn("gcloud", "a", "--", "config", "set", "account", "a@example.com").code == 0
    account = clikae.spawn(
        "gcloud", "a", "--", "config", "get", "account", CLOUDSDK_CORE_ACCOUNT="other@example.com"
    )
    assert account.out == "a@example.com\n"


def test_aws_is_not_given_an_outside_role(clikae, tools):
    init(clikae, "aws", "a")
    write(
        clikae.home / ".aws/credentials",
        "[a]\naws_access_key_id = tanks\naws_secret_access_key = made-up\n",
    )
    role = {"AWS_ROLE_ARN": "arn:aws:iam::000000000000:role/outside", "AWS_MAX_ATTEMPTS": "1"}
    role["AWS_WEB_IDENTITY_TOKEN_FILE"] = str(write(clikae.root / "token", "outside"))
    assert (
        clikae.spawn("aws", "a", "--", "configure", "export-credentials", **role).json[
            "AccessKeyId"
        ]
        == "tanks"
    )


def test_npm_is_not_given_an_outside_token_or_file(clikae, tools):
    [tank] = init(clikae, "npm", "a")
    setting = f"//{HOST}/:_authToken"
    write(tank / "npmrc", f"{setting}=tanks\n")
    whoami = ["npm", "a", "--", "whoami", f"--registry=https://{HOST}/", "--no-update-notifier"]
    outside = write(clikae.root / "npmrc", f"{setting}=outside\n")
    assert tools.who_asks(*whoami, npm_config_userconfig=str(outside)) == {"tanks"}
    assert tools.who_asks(*whoami, **{f"npm_config_{setting}": "outside"}) == {"tanks"}
