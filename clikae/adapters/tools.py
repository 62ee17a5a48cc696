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
    Engine("az", "env-dir", "AZURE_CONFIG_DIR", "login", default_home=".azure"),
    Engine("docker", "env-dir", "DOCKER_CONFIG", "login", logins=("DOCKER_AUTH_CONFIG",), default_home=".docker"),
    Engine(
        "gcloud",
        "env-dir",
        "CLOUDSDK_CONFIG",
        "auth login",
        logins=("CLOUDSDK_AUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE"),
        default_home=".config/gcloud",
    ),
    Engine(
        "gh",
        "env-dir",
        "GH_CONFIG_DIR",
        "auth login",
        logins=("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"),
        default_home=".config/gh",
    ),
    Engine("helm", "env-dir", "HELM_CONFIG_HOME", "registry login HOST", default_home=".config/helm"),
    Engine("kubectl", "env-file", "KUBECONFIG", "config set-credentials NAME", file="config"),
    Engine("npm", "env-file", "NPM_CONFIG_USERCONFIG", "login", file="npmrc"),
    Engine("pulumi", "env-dir", "PULUMI_HOME", "login", logins=("PULUMI_ACCESS_TOKEN",), default_home=".pulumi"),
    Engine("terraform", "env-file", "TF_CLI_CONFIG_FILE", "login", file="terraformrc"),
    Engine("vercel", "flag", "--global-config", "login", logins=("VERCEL_TOKEN",)),
)
