#!/usr/bin/env bash
# dist.sh VERSION OS/ARCH...: fills dist/ with an archive for each platform, a .deb for each Linux, and SHA256SUMS.
# BUILD_FLAGS adds flags of go build.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$1
shift
read -ra build_flags <<<"${BUILD_FLAGS:-}"
umask 022

fail() {
  echo "$1" >&2
  exit 1
}

[[ $version =~ ^[0-9][A-Za-z0-9.+~-]*$ ]] || fail "VERSION is '$version'; expected one such as 1.2.0"
if [[ $* == *linux/* ]] && ! command -v dpkg-deb >/dev/null; then
  fail "The .deb needs dpkg-deb: install dpkg, or leave Linux out of PLATFORMS"
fi

# build OS/ARCH
build() {
  CGO_ENABLED=0 GOOS=${1%/*} GOARCH=${1#*/} go build -trimpath ${build_flags[@]+"${build_flags[@]}"} \
    -ldflags "-s -w -X main.release=$version" -o "$work/$1/jgload" ./cmd/jgload
}

# archive OS/ARCH
archive() {
  local name=jgload-$version-${1/\//-} owner=(--owner=0 --group=0)
  [[ $(tar --version) == *GNU* ]] || owner=(--uid 0 --gid 0)
  scripts/install.sh "$work/$1/jgload" "$work/$name" "$work/$host/jgload"
  tar -C "$work" "${owner[@]}" --numeric-owner -czf "$work/dist/$name.tar.gz" "$name"
}

# deb ARCH
deb() {
  local root=$work/deb-$1
  scripts/install.sh "$work/linux/$1/jgload" "$root/usr" "$work/$host/jgload"
  # Debian has other names for these two.
  mv "$root/usr/share/zsh/"{site-functions,vendor-completions}
  mv "$root/usr/share/doc/jgload/"{LICENSE,copyright}
  ln -s copyright "$root/usr/share/doc/jgload/LICENSE"
  mkdir "$root/DEBIAN"
  cat >"$root/DEBIAN/control" <<CONTROL
Package: jgload
Version: $version
Architecture: $1
Maintainer: ${MAINTAINER:-The jgload project <nobody@jgload.invalid>}
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Suggests: openjdk-17-jdk-headless | openjdk-11-jdk-headless, maven
Section: database
Priority: optional
Description: bulk loader for JanusGraph on Cassandra
 jgload encodes JanusGraph's storage cells itself, and hands them to Cassandra
 as SSTables. It also runs local servers, queries and the Gremlin Console.
CONTROL
  dpkg-deb --root-owner-group -Zgzip --build "$root" "$work/dist/jgload_${version}_$1.deb" >/dev/null
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/dist"
host=$(go env GOHOSTOS)/$(go env GOHOSTARCH)
build "$host" # It prints the completion scripts for all.
for platform; do
  echo "dist: $platform" >&2
  [[ $platform == "$host" ]] || build "$platform"
  archive "$platform"
  [[ $platform != linux/* ]] || deb "${platform#*/}"
done

checksum=(sha256sum)
command -v sha256sum >/dev/null || checksum=(shasum -a 256)
(cd "$work/dist" && "${checksum[@]}" jgload* >SHA256SUMS)
rm -rf dist
mv "$work/dist" dist
ls dist
