#!/usr/bin/env bash
# Installs the browser and the servers that only tests need, and prints the folders to put on PATH for them.
set -euo pipefail

root=${XDG_CACHE_HOME:-$HOME/.cache}/jgload-test-tools
folders=

# need PROGRAM PACKAGE...
need() {
  local program=$1 prefix=$root/$1
  shift
  folders+=$prefix/bin:
  if [[ -x $prefix/bin/$program ]] || { command -v "$program" && [[ $("$program" --version 2>&1) != *MariaDB* ]]; } >/dev/null; then
    return
  elif ! command -v micromamba >/dev/null; then
    echo "The tests need $program on PATH. With conda or micromamba, run: conda create -y -p '$prefix' -c conda-forge $*" >&2
    exit 1
  fi
  echo "Installing $*" >&2
  micromamba create -y -q -p "$prefix" -c conda-forge "$@" >&2
}

# need_system PROGRAM PACKAGE...: for what conda-forge lacks. It leaves out the recommended packages.
need_system() {
  local program=$1 run=(sh -c)
  shift
  local install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $*"
  if PATH=$PATH:/usr/sbin command -v "$program" >/dev/null; then
    return
  elif ! command -v apt-get >/dev/null; then
    echo "The tests need $program on PATH. Install it with your package manager; Debian has it in: $*" >&2
    exit 1
  elif ((EUID != 0)); then
    run=(sudo -n sh -c)
  fi
  echo "Installing $*" >&2
  if ! "${run[@]}" "$install" >&2; then
    echo "The tests need $program on PATH. Run: sudo sh -c '$install'" >&2
    exit 1
  fi
}

need_system chromium chromium
need minio minio-server
need bzip2 bzip2
need mysqld mysql-server=8.4
need opensearch --no-deps opensearch=2.19 # it runs on the Java of the other servers
need_system mariadbd mariadb-server-core mariadb-client
echo "$folders/usr/sbin"
