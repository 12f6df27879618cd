#!/usr/bin/env bash
# Installs a missing JDK 17 or Maven where that needs no password, and otherwise prints the command that does.
set -euo pipefail

# The places are those that internal/local/java searches.
has_jdk() {
  local javac
  for javac in "${JAVA_HOME:-/nonexistent}/bin/javac" javac /usr/lib{,64}/jvm/*/bin/javac \
    /Library/Java/JavaVirtualMachines/*/Contents/Home/bin/javac \
    {/opt/homebrew,/usr/local}/opt/openjdk@*/libexec/openjdk.jdk/Contents/Home/bin/javac \
    ~/.sdkman/candidates/java/*/bin/javac ~/.jdks/*/bin/javac; do
    [[ $("$javac" -version 2>&1) =~ javac\ (17|11)([^0-9]|$) ]] && return 0
  done
  return 1
}

has() { command -v "$1" >/dev/null; }

if has apt-get; then
  jdk=openjdk-17-jdk-headless install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends"
elif has dnf; then
  jdk=java-17-openjdk-devel install="dnf install -y"
elif has pacman; then
  jdk=jdk17-openjdk install="pacman -S --needed --noconfirm"
elif has apk; then
  jdk=openjdk17-jdk install="apk add"
else
  jdk=openjdk@17 install="brew install"
fi

missing=
has_jdk || missing+=" $jdk"
has mvn || missing+=" maven"
[[ -n $missing ]] || exit 0

command=$install$missing
if [[ $install == brew* ]]; then
  if ! has brew; then
    echo "Missing:$missing. Get Homebrew (https://brew.sh), then run: $command" >&2
    exit 1
  fi
  run=(sh -c)
elif ((EUID == 0)); then
  run=(sh -c)
elif sudo -n true 2>/dev/null; then
  run=(sudo -n sh -c)
else
  echo "Missing:$missing. Run: sudo sh -c '$command'" >&2
  exit 1
fi

echo "Installing$missing" >&2
if ! "${run[@]}" "$command"; then
  echo "Could not install$missing. Install Maven, and a JDK 17 such as Temurin (https://adoptium.net) with JAVA_HOME set to it." >&2
  exit 1
fi
