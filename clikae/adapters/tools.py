"""The tool engines: CLIs that have logins, but no fuel and no sessions."""

from clikae.adapters.engine import Engine

TOOLS = (
    Engine(
        "aws",
        "env-var",
        "AWS_PROFILE",
        "configure",
        logins=("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_DEFAULT_PROFILE"),
    ),
    Engine("az", "env-dir", "AZURE_CONFIG_DIR", "login"),
    Engine("docker", "env-dir", "DOCKER_CONFIG", "login", logins=("DOCKER_AUTH_CONFIG",)),
    Engine(
        "gcloud",
        "env-dir",
        "CLOUDSDK_CONFIG",
        "auth login",
        logins=("CLOUDSDK_AUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE"),
    ),
    Engine(
        "gh",
        "env-dir",
        "GH_CONFIG_DIR",
        "auth login",
        logins=("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"),
    ),
    Engine("helm", "env-dir", "HELM_CONFIG_HOME", "registry login HOST"),
    Engine("kubectl", "env-file", "KUBECONFIG", "config set-credentials NAME", file="config"),
    Engine("npm", "env-file", "NPM_CONFIG_USERCONFIG", "login", file="npmrc"),
    Engine("pulumi", "env-dir", "PULUMI_HOME", "login", logins=("PULUMI_ACCESS_TOKEN",)),
    Engine("terraform", "env-file", "TF_CLI_CONFIG_FILE", "login", file="terraformrc"),
    Engine("vercel", "flag", "--global-config", "login", logins=("VERCEL_TOKEN",)),
)
