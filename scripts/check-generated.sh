#!/bin/sh
# Fails if `go generate` changes a file. It compares the tree before and after, not
# with the last commit, so that it works with uncommitted changes and without Git.
set -eu
cd "$(dirname "$0")/.."

checksums() {
	find . \( -name .git -o -name node_modules -o -path ./bin \) -prune -o -type f -exec cksum {} +
}

before=$(checksums)
go generate ./...
after=$(checksums)

changed=$(printf '%s\n' "$before" "$after" | LC_ALL=C sort | uniq -u | cut -d ' ' -f 3- | sort -u)
if [ -n "$changed" ]; then
	printf 'These generated files were out of date. They have been rewritten; commit them.\n%s\n' "$changed" >&2
	exit 1
fi
