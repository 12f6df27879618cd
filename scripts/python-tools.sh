#!/usr/bin/env bash
# python-tools.sh writers|mypy|ladybug: installs pinned Python packages that jgload itself does not need, and prints the Python that has them.
set -euo pipefail

case ${1:-} in
writers) packages=(igraph==1.0.0 networkx==3.6.1 numpy==2.4.6 pandas==3.1.2 pyarrow==27.0.0 scipy==1.17.1) ;;
mypy) packages=(mypy==2.5.0) ;;
ladybug) packages=(ladybug==0.22.0) ;;
*)
  echo "usage: $0 writers|mypy|ladybug" >&2
  exit 2
  ;;
esac

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/jgload-test-tools/python-$1
if [[ ! -x $prefix/bin/python || $(cat "$prefix/installed" 2>/dev/null) != "${packages[*]}" ]]; then
  echo "Installing ${packages[*]}" >&2
  if ! python3 -m venv --clear "$prefix" >&2 ||
    ! "$prefix/bin/python" -m pip install -q --disable-pip-version-check --no-compile --only-binary :all: "${packages[@]}" >&2; then
    echo "This needs Python 3.11 or later as python3, with its venv module. Debian has that in: python3-venv" >&2
    exit 1
  fi
  echo "${packages[*]}" >"$prefix/installed"
fi
echo "$prefix/bin/python"
