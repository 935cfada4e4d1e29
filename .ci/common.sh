# What the scripts in this folder share. It is sourced, not run.
# shellcheck shell=bash

step() { printf '\n== %s (at %d s)\n' "$*" "$SECONDS"; }

install_packages() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# Without -noreset the X server restarts when its last window closes, and the next test can find no display.
with_display() { xvfb-run -a -s "-screen 0 1920x1080x24 -noreset" "$@"; }

# shellcheck disable=SC2034
display_packages=(xvfb xauth libgl1 libegl1 libgl1-mesa-dri libglx-mesa0 libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2)

# Debug information takes a quarter of a build's time, and a failed test names its line without it.
export CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=${CARGO_INCREMENTAL:-0}
