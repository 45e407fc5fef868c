# Sourced by the other scripts: installs Debian's packages and builds a preset.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

install_packages() {
  local missing=() package sudo=()
  for package; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing Debian's packages: ${missing[*]}"
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get -qq update
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
    "${missing[@]}" >/dev/null
}

# choose_kokkos [packages that are needed too, if Debian's are used]
choose_kokkos() {
  if [[ -n ${Kokkos_ROOT:-} ]]; then
    if [[ -z $(find -H "$Kokkos_ROOT" -maxdepth 5 -name KokkosConfig.cmake -print -quit) ]]; then
      echo "Kokkos_ROOT is $Kokkos_ROOT, but no Kokkos is installed there." >&2
      exit 1
    fi
    echo "Using the Kokkos in $Kokkos_ROOT."
  elif command -v apt-get >/dev/null; then
    echo "Using Debian's Kokkos, which runs on one CPU core. Set Kokkos_ROOT to use your own."
    install_packages g++ cmake make libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev "$@"
  else
    echo "Set Kokkos_ROOT to where Kokkos is installed." >&2
    exit 1
  fi
}

# configure <preset> [cmake options] sets $build. Each Kokkos gets a directory of its own.
configure() {
  build=build/$1${Kokkos_ROOT:+-$(cksum <<<"$Kokkos_ROOT" | cut -d' ' -f1)}
  build=${THECA_BUILD_DIR:-$build}
  cmake --preset "$1" -B "$build" --log-level=NOTICE "${@:2}" >/dev/null
}

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
