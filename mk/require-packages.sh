#!/bin/sh
# Takes NAME=PACKAGE pairs, where NAME is a pkg-config module or a header, and
# fails with the list of packages whose NAME is not found.

has() {
	case $1 in
	*.h) echo "#include <$1>" | $CC -E - ;;
	*) $PKG_CONFIG --exists "$1" ;;
	esac >/dev/null 2>&1
}

missing=
has stdio.h || missing=" gcc libc6-dev"
$PKG_CONFIG --version >/dev/null 2>&1 || missing="$missing pkg-config"
for pair in "$@"; do
	has "${pair%=*}" || missing="$missing ${pair#*=}"
done
if [ -n "$missing" ]; then
	echo "Missing packages:$missing" >&2
	echo "On Debian or Ubuntu, 'make setup' installs them." >&2
	exit 1
fi
