#!/usr/bin/env bash
# record-release.sh COMMIT: builds that commit, and has it write the recordings that TestWhatTheReleaseStoredOpens plays back.
# It needs the servers; `make record-release` starts them.
set -euo pipefail
cd "$(dirname "$0")/.."

release=$(mktemp -d)
trap 'rm -rf "$release"' EXIT
git archive "$1" | tar -x -C "$release"
cp -R internal/acceptance/testdata/released/records "$release/cmd"
go build -C "$release" -o bin/ ./cmd/jgload ./cmd/records
go test -count=1 -parallel 2 -timeout 30m -tags servers ./internal/acceptance -run 'TestWhatTheReleaseStoredOpens$' -record-release "$release/bin"
