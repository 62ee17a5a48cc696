"""The tool engines: CLIs that have logins, but no fuel and no sessions."""

from clikae.adapters.engine import Engine
from clikae.adapters.registries import Docker, Helm
from clikae.system import platforms

_IN_A_FILE = (
    "Its logins are kept in a file in the tank, because a credential helper would share them "
    "between tanks."
)

TOOLS = (
    Engine(
        "aws",
        "env-var",
        "AWS_PROFILE",
        "configure",
        logins=(
            "AWS_ACCESS_KEY_ID",
            "AWS_SECRET_ACCESS_KEY",
            "AWS_SESSION_TOKEN",
            "AWS_SECURITY_TOKEN",
        ),
        redirects=("AWS_DEFAULT_PROFILE", "AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE"),
        logins_in_home=(".aws",),
    ),
    Engine("az", "env-dir", "AZURE_CONFIG_DIR", "login", default_home=".azure"),
    Docker(
        "docker",
        "env-dir",
        "DOCKER_CONFIG",
        "login",
        logins=("DOCKER_AUTH_CONFIG",),
        default_home=".docker",
        linked_from_default=("cli-plugins", "contexts"),
        caveat=_IN_A_FILE,
    ),
    Engine(
        "gcloud",
        "env-dir",
        "CLOUDSDK_CONFIG",
        "auth login",
        logins=(
            "CLOUDSDK_AUTH_ACCESS_TOKEN",
            "CLOUDSDK_AUTH_ACCESS_TOKEN_FILE",
            "CLOUDSDK_AUTH_AUTHORIZATION_TOKEN_FILE",
            "CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE",
            "GOOGLE_APPLICATION_CREDENTIALS",
        ),
        redirects=("CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT", "CLOUDSDK_CORE_ACCOUNT"),
        default_home=".config/gcloud",
    ),
    Engine(
        "gh",
        "env-dir",
        "GH_CONFIG_DIR",
        "auth login --insecure-storage",
        logins=("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"),
        default_home=".config/gh",
        caveat="gh's keyring is shared by all tanks: until this one is signed in, `gh auth token` "
        "gives the token of "
        "the last login there. --insecure-storage keeps this tank's token in a file in the tank.",
        oldest_safe="2.75.0",
    ),
    Helm(
        "helm",
        "env-dir",
        "HELM_CONFIG_HOME",
        "registry login HOST",
        redirects=("HELM_REGISTRY_CONFIG", "HELM_REPOSITORY_CONFIG"),
        default_home="Library/Preferences/helm" if platforms.is_macos() else ".config/helm",
        caveat=f"{_IN_A_FILE} For a registry that the tank has no login to, helm uses docker's.",
    ),
    Engine(
        "kubectl",
        "env-file",
        "KUBECONFIG",
        "config set-credentials NAME",
        file="config",
        logins_in_home=(".kube/config",),
    ),
    Engine(
        "npm",
        "env-file",
        "NPM_CONFIG_USERCONFIG",
        "login",
        file="npmrc",
        logins_in_home=(".npmrc",),
        logins=("npm_config_//*", "NPM_CONFIG_//*"),
        redirects=("npm_config_userconfig",),
    ),
    Engine(
        "pulumi",
        "env-dir",
        "PULUMI_HOME",
        "login",
        logins=("PULUMI_ACCESS_TOKEN",),
        default_home=".pulumi",
    ),
    Engine(
        "terraform",
        "env-file",
        "TF_CLI_CONFIG_FILE",
        "login",
        file="terraformrc",
        logins_in_home=(".terraform.d/credentials.tfrc.json", ".terraformrc"),
        logins=("TF_TOKEN_*",),
        caveat=(
            "`terraform login` always writes to your own ~/.terraform.d, so it cannot sign a tank "
            "in."
        ),
        sign_in_by_hand=(
            'Sign in by adding `credentials "app.terraform.io" {{ token = "…" }}` to {file}.'
        ),
    ),
    Engine("vercel", "flag", "--global-config", "login", logins=("VERCEL_TOKEN",)),
)
