# Sourced by the other scripts. Each function installs one thing, and only if it is missing.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
venv=$root/.venv

say() { echo "clikae: $*" >&2; }

on_linux() { [[ $OSTYPE == linux* ]]; }

# agrees QUESTION. With nobody to ask, as in CI, the answer is yes.
agrees() {
  local answer
  [[ -t 0 && -z ${CI:-} ]] || return 0
  read -r -p "clikae: $1 [y/N] " answer
  [[ $answer == [yY]* ]]
}

# install_packages PACKAGE..., with apt or Homebrew.
install_packages() {
  local as_root=(env)
  if command -v apt-get >/dev/null && agrees "install $* with apt-get?"; then
    say "installing $*"
    ((EUID == 0)) || as_root=(sudo env)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >&2
  elif ! on_linux && command -v brew >/dev/null && agrees "install $* with Homebrew?"; then
    brew install "$@" >&2
  else
    say "please install your system's equivalent of: $*"
    return 1
  fi
}

find_python() {
  local python
  for python in ${PYTHON:-python3 python3.14 python3.13 python3.12 python3.11}; do
    if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  return 1
}

# install_project [GROUP]. The stamp is a copy of pyproject.toml, so a change there reinstalls.
install_project() {
  local python stamp=$venv/installed-${1:-run}.toml
  cmp -s "$root/pyproject.toml" "$stamp" && return
  if [[ ! -x $venv/bin/pip ]]; then
    find_python >/dev/null || ! on_linux || install_packages python3 python3-venv || true
    python=$(find_python) || { say "needs Python 3.11 or newer; set PYTHON to one"; return 1; }
    "$python" -m venv "$venv"
    # Python 3.11 adds setuptools, whose hook slows every start.
    "$venv/bin/pip" uninstall -qq --yes setuptools
  fi
  say "installing into $venv"
  if [[ -n ${1:-} ]]; then
    "$venv/bin/pip" install -qq --disable-pip-version-check 'pip>=25.1' >&2 # for --group
    "$venv/bin/pip" install -qq --disable-pip-version-check --group "$root/pyproject.toml:$1" >&2
  fi
  "$venv/bin/pip" install -qq --disable-pip-version-check --editable "$root" >&2
  cp "$root/pyproject.toml" "$stamp"
  cp "$root/pyproject.toml" "$venv/installed-run.toml"
}

# install_engines pinned|latest. Sets $engines to the folder of their commands.
install_engines() {
  on_linux || return 0 # they run only sealed, and only Linux can seal them
  local prefix=$root/.engines/$1 wanted
  engines=$prefix/node_modules/.bin
  install_node
  install_frameworks
  wanted=$(cat "$root/tests/rig/engines.txt")
  if [[ $1 == latest ]]; then
    wanted=$(sed -E 's/@[^@]+$/@latest/' <<<"$wanted")
  elif cmp -s "$root/tests/rig/engines.txt" "$prefix/installed.txt"; then
    return
  fi
  say "installing the $1 engines into $prefix"
  mkdir -p "$prefix/home"
  # shellcheck disable=SC2086  # one word per package
  npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund --loglevel error $wanted >&2
  # Their install scripts unpack the binaries and write to the home, so they get one of their own.
  local package script
  for package in @anthropic-ai/claude-code @xai-official/grok; do
    script=$(node -p "require(process.argv[1]).scripts.postinstall" "$prefix/node_modules/$package/package.json")
    (cd "$prefix/node_modules/$package" &&
      env -i PATH="$PATH" HOME="$prefix/home" npm_config_user_agent=npm/ sh -c "$script" >/dev/null)
  done
  # opencode's script also runs the program, so it is sealed. Where that cannot be, the tests skip.
  if "$root/tests/rig/sealed" true 2>/dev/null; then
    (cd "$prefix/node_modules/opencode-ai" && "$root/tests/rig/sealed" node postinstall.mjs)
  fi
  cp "$root/tests/rig/engines.txt" "$prefix/installed.txt"
}

# The agent frameworks whose traces `import` is tested on. They get an environment of their own.
install_frameworks() {
  local prefix=$root/.engines/frameworks wanted=$root/tests/rig/frameworks/requirements.txt
  cmp -s "$wanted" "$prefix/installed.txt" && return
  say "installing the agent frameworks into $prefix"
  "$venv/bin/python" -m venv "$prefix"
  "$prefix/bin/pip" install -qq --disable-pip-version-check --requirement "$wanted" >&2
  cp "$wanted" "$prefix/installed.txt"
}

# kimi needs Node 22.19 or later, which Debian does not have. It then comes from conda-forge.
install_node() {
  local prefix=$root/.engines/node
  local is_recent='const [major, minor] = process.versions.node.split(".").map(Number)
    process.exit(major * 100 + minor >= 2219 ? 0 : 1)'
  node -e "$is_recent" 2>/dev/null && return
  if [[ ! -x $prefix/bin/node ]]; then
    command -v micromamba >/dev/null || { say "needs Node 22.19 or later, or else micromamba"; return 1; }
    say "installing Node into $prefix"
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge 'nodejs>=22.19,<23' >&2
  fi
  # Only these, since the rest of that folder would hide the system's own programs.
  mkdir -p "$prefix/commands"
  ln -sf "$prefix/bin/node" "$prefix/bin/npm" "$prefix/commands"
  export PATH=$prefix/commands:$PATH
}

# PowerShell is in neither Debian nor macOS, so unless it is on PATH it comes from conda-forge.
install_powershell() {
  local prefix=$root/.engines/pwsh
  command -v pwsh >/dev/null && return
  if [[ ! -x $prefix/bin/pwsh ]]; then
    command -v micromamba >/dev/null || { say "without pwsh or micromamba, PowerShell's tests skip"; return; }
    say "installing PowerShell into $prefix"
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge 'powershell>=7.5' >&2
  fi
  export PATH=$PATH:$prefix/bin
}

# Debian's package would start a service, so a machine with no sshd gets conda-forge's, unpacked here.
install_sshd() {
  local prefix=$root/.engines/sshd
  on_linux || return 0
  [[ -x $prefix/bin/sshd || -x /usr/sbin/sshd ]] && return
  command -v micromamba >/dev/null || { say "needs sshd, or else micromamba"; return 1; }
  say "installing OpenSSH into $prefix"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge openssh >&2
}

# Sets $tools to the folder of the tool engines' commands.
install_tools() {
  on_linux || return 0
  local prefix=$root/.engines/tools wanted=$root/tests/rig/tools.txt
  tools=$prefix/bin
  cmp -s "$wanted" "$prefix/installed.txt" && return
  command -v micromamba >/dev/null || { say "installing the tool engines needs micromamba"; return 1; }
  say "installing the tool engines into $prefix"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge --file "$wanted" >&2
  cp "$wanted" "$prefix/installed.txt"
}
