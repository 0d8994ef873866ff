# Sourced by the scripts here. Each function puts one tool on PATH, and installs
# it first if this machine has not got it.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/todosync-ci

# go_tool NAME PACKAGE VERSION
go_tool() {
  local dir=$tools/$1-$3
  [ -x "$dir/$1" ] || GOBIN=$dir go install "$2@$3"
  PATH=$dir:$PATH
}

# conda_tool NAME PACKAGE
conda_tool() {
  local dir=$tools/${2/=/-}
  [ -x "$dir/bin/$1" ] || micromamba create -y -q -p "$dir" --override-channels -c conda-forge "$2"
  PATH=$dir/bin:$PATH
}

need_golangci_lint() {
  go_tool golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint v2.15.0
}

# pi needs Node 22.19 or later.
need_node() {
  if node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 100 + b >= 2219 ? 0 : 1)' 2>/dev/null; then
    return
  fi
  command -v micromamba >/dev/null || { echo "install Node 22.19 or later, or micromamba" >&2; return 1; }
  conda_tool node nodejs=24
}

# reftable needs git 2.45. The tests get this git beside the machine's own.
need_new_git() {
  local path=$PATH
  conda_tool git git=2.56
  export TODOSYNC_TEST_NEW_GIT=$(command -v git)
  PATH=$path
}

# The web panel's tests find Chromium by the same names.
need_chromium() {
  local name sudo=
  for name in ${TODOSYNC_TEST_CHROMIUM:+"$TODOSYNC_TEST_CHROMIUM"} chromium chromium-browser google-chrome; do
    if command -v "$name" >/dev/null; then
      return
    fi
  done
  command -v apt-get >/dev/null || { echo "install Chromium, or set TODOSYNC_TEST_CHROMIUM" >&2; return 1; }
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium
}

# Building GoReleaser takes minutes, so conda-forge's build comes first.
need_goreleaser() {
  if command -v micromamba >/dev/null; then
    conda_tool goreleaser goreleaser=2.11.2
  else
    go_tool goreleaser github.com/goreleaser/goreleaser/v2 v2.17.0
  fi
}
