# shellcheck shell=bash
# Shared by the other scripts: installs what is missing, and builds. Source it; don't run it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${VIEWFUZZ_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/viewfuzz}
build_packages=(g++ cmake ninja-build ccache libboost-program-options-dev libsqlite3-dev
  nlohmann-json3-dev libgtest-dev libclang-rt-dev)

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 2
}

# install_packages NAME...: those of these Debian packages that are missing.
install_packages() {
  # Elsewhere, or with a prefix of the user's own, CMake says what it lacks.
  if [[ -n ${CMAKE_PREFIX_PATH:-} ]] || ! command -v apt-get >/dev/null; then return; fi
  local missing=() name as_root=()
  for name in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing system packages: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 || say "The package lists could not be updated"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 ||
    die "could not install: ${missing[*]}"
}

# install_environment FOLDER REQUIREMENT...: a virtual environment, unless it is there already.
install_environment() (
  local folder=$1
  shift
  mkdir -p "$cache"
  exec 9>"$folder.lock"
  flock 9
  # The marker is written last, so that an install that was cut short is done again.
  if [[ -x $folder/bin/python && $(cat "$folder/installed" 2>/dev/null) == "$*" ]]; then return; fi
  say "Installing $* into $folder"
  { python3 -m venv --clear "$folder" && "$folder/bin/python" -m pip install "$@"; } >&2 ||
    die "could not install $*. It needs Python 3.10 or later, and a network."
  echo "$*" >"$folder/installed"
)

# The release of torch that the script has asked for, or else the one that the last build had.
chosen_torch() {
  local built_with
  built_with=$(grep -Pos -- "-DVIEWFUZZ_PYTHON=\Q$cache\E/torch-\K[^/]+" "$root/build/options") || true
  echo "${wanted_torch:-${built_with:-newest}}"
}

# Exports VIEWFUZZ_PYTHON: the user's own, or an environment of ours with torch.
set_up() {
  install_packages "${build_packages[@]}"
  if [[ -z ${VIEWFUZZ_PYTHON:-} ]]; then
    install_packages python3-venv python3-dev
    local release requirement="torch>=2.10"
    release=$(chosen_torch)
    [[ $release == newest ]] || requirement="torch==$release"
    [[ -d $cache/torch-$release ]] ||
      say "torch is a 3 GB download. To use one that you have, set VIEWFUZZ_PYTHON to its Python."
    install_environment "$cache/torch-$release" "$requirement" numpy cloudpickle || exit
    VIEWFUZZ_PYTHON=$cache/torch-$release/bin/python
  fi
  local found
  found=$(command -v "$VIEWFUZZ_PYTHON") || die "VIEWFUZZ_PYTHON names $VIEWFUZZ_PYTHON, which cannot be run."
  [[ $found == /* ]] || found=$PWD/$found
  export VIEWFUZZ_PYTHON=$found
}

configure() {
  local options=(-G Ninja "-DVIEWFUZZ_PYTHON=$VIEWFUZZ_PYTHON")
  if command -v ccache >/dev/null; then options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  # Configuring imports torch, which is slow. Ninja repeats it by itself when it has to.
  if [[ -f $root/build/build.ninja && $(cat "$root/build/options" 2>/dev/null) == "${options[*]}" ]]; then return; fi
  cmake -S "$root" -B "$root/build" "${options[@]}" >&2 || die "CMake failed; its message is above."
  echo "${options[*]}" >"$root/build/options"
}

# build TARGET...
build() {
  set_up
  configure
  say "Building"
  CCACHE_BASEDIR=$root cmake --build "$root/build" --parallel "$(nproc)" --target "$@" >&2 ||
    die "the build failed; the compiler's message is above."
}
