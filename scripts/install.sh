#!/usr/bin/env bash
# install.sh BINARY PREFIX [RUNNABLE]: lays out jgload, its shell completion and its manual under PREFIX.
# RUNNABLE is a jgload that runs on this machine, if BINARY does not.
set -euo pipefail
binary=$1 prefix=$2 runnable=${3:-$1}
source=$(dirname "$0")/..
umask 022

# complete_for SHELL FILE
complete_for() {
  mkdir -p "$prefix/share/${2%/*}"
  env -u JGLOAD_JOB "$runnable" completion "$1" >"$prefix/share/$2"
}

mkdir -p "$prefix/bin" "$prefix/share/doc/jgload"
install -m 755 "$binary" "$prefix/bin/jgload"
complete_for bash bash-completion/completions/jgload
complete_for zsh zsh/site-functions/_jgload
complete_for fish fish/vendor_completions.d/jgload.fish
cp -R "$source"/{README.md,CHANGELOG.md,CONTRIBUTING.md,LICENSE,docs,examples} "$prefix/share/doc/jgload"
chmod -R go+rX "$prefix/share/doc/jgload"
