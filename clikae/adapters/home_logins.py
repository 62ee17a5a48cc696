"""Where an engine keeps a login in the user's home, other than in its `Engine.default_home`."""

HOME_LOGINS = {
    "aws": (".aws",),
    "claude": (".claude.json",),
    "kubectl": (".kube/config",),
    "npm": (".npmrc",),
    "terraform": (".terraform.d/credentials.tfrc.json", ".terraformrc"),
}
