#!/usr/bin/env bash
# Runs every linter, and fails at the end if any of them did.
set -euo pipefail
cd "$(dirname "$0")/.."

failed=
check() {
  echo "lint: $*"
  "$@" || failed+=" [$*]"
}

go_format() {
  ! gofmt -l . 2>&1 | grep .
}

# Cassandra and JanusGraph bring different versions of the same libraries, so each folder of Java is
# compiled against the one that it imports. -path and -classfile silence only warnings about their jars.
java_sources() {
  local lib classes folder server status=0
  lib=$(go run ./scripts/jars) || return 1
  classes=$(mktemp -d)
  while read -r folder; do
    server=janusgraph
    grep -q '^import org.apache.cassandra' "$folder"/*.java && server=cassandra
    javac -J-XX:TieredStopAtLevel=1 -Xlint:all,-path,-classfile -Werror -proc:none --release 17 -d "$classes" -cp "$lib/$server/*" "$folder"/*.java || status=1
  done < <(find . -name '*.java' -exec dirname {} \; | sort -u)
  rm -r "$classes"
  return $status
}

# The libraries that the scripts import are not installed for this, as they are large.
python_types() {
  local python
  python=$(scripts/python-tools.sh mypy) || return 1
  "$python" -m mypy --strict --ignore-missing-imports --cache-dir /dev/null internal/acceptance/testdata/*.py bench/load/*.py
}

scripts/install-java.sh
check go_format
check go vet -tags servers,long,public ./...
check env GOOS=darwin go build -gcflags='all=-N -l -dwarf=false' ./... # unoptimised, since nothing runs it
check go tool preprofile -i cmd/jgload/default.pgo -o /dev/null
check env GOGC=400 go tool staticcheck -tags servers,long,public ./...
check shellcheck .ci/run scripts/*.sh examples/*/*.sh
check java_sources
check python_types

if [[ -n $failed ]]; then
  echo "lint failed:$failed" >&2
  exit 1
fi
