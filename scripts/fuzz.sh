#!/usr/bin/env bash
# fuzz.sh TIME: runs each Fuzz target for TIME, since go test takes only one at once.
set -euo pipefail
cd "$(dirname "$0")/.."

grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z0-9_]*' . | sort | while IFS=: read -r file declaration; do
  target=${declaration#func }
  echo "fuzz: $target in ${file%/*}"
  go test "${file%/*}" -run '^$' -fuzz "^$target\$" -fuzzminimizetime 10x -fuzztime "${1:?give a time such as 30s}"
done
