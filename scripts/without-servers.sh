#!/usr/bin/env bash
# without-servers.sh COMMAND...: runs COMMAND where it finds no Java, no jars and no server, even on a machine that has them.
set -euo pipefail
cd "$(dirname "$0")/.."

empty=$(mktemp -d)
trap 'rm -rf "$empty"' EXIT
mkdir "$empty/bin"
for program in java javac mvn minio mysqld mariadbd opensearch chromium; do
  printf '#!/bin/sh\necho "A test that needs %s goes behind the build tag servers." >&2\nexit 1\n' "$program" >"$empty/bin/$program"
  chmod +x "$empty/bin/$program"
done
unset JAVA_HOME JGLOAD_TEST_SEARCH
PATH=$empty/bin:$PATH JGLOAD_JDKS='' JGLOAD_HOME=$empty/home JGLOAD_TEST_GREMLIN=needs-the-build-tag-servers "$@"
