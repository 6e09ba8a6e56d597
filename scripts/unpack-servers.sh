#!/bin/sh
# Puts Debian's OpenSSH and ProFTPD servers into bin/servers, for the tests to start on loopback.
# They are unpacked and not installed, which would add system users and start services.
set -eu
cd "$(dirname "$0")/.."
servers=$PWD/bin/servers
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

packages='openssh-server proftpd-core proftpd-mod-crypto libnss-wrapper'
# shellcheck disable=SC2086 # lists of names
libraries=$(apt-get install --simulate --no-install-recommends $packages | awk '$1 == "Inst" && $2 ~ /^lib/ && $3 !~ /^\[/ { print $2 }')
# shellcheck disable=SC2086
apt-get download -qq -o APT::Sandbox::User="$(id -un)" $packages $libraries
for package in *.deb; do dpkg-deb --extract "$package" tree; done

mkdir -p servers/lib
find tree -type f \( -name sshd -o -name 'sshd-*' -o -name proftpd \) -path 'tree/usr/*' -perm -u+x -exec cp {} servers \;
find tree \( -name 'lib*.so*' -o -name mod_tls.so \) -exec cp -P {} servers/lib \;
find -L servers/lib -type l -delete
chmod -R a+rX servers
mkdir -p "$(dirname "$servers")"
rm -rf "$servers"
mv servers "$servers"
