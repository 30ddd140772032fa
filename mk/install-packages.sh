#!/bin/bash
# Installs those of the packages named that are missing.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
	echo "This is not Debian or Ubuntu. Install the equivalents of: $*" >&2
	exit 1
fi

# A package may be there under another name, which provides this one.
installed=$(dpkg-query -W -f '${db:Status-Abbrev} ${Package} ${Provides}\n' |
	sed -n 's/^.i  *//p' | tr -s ', ' '\n')
missing=()
for package in "$@"; do
	# These often come from their makers, outside the package system.
	case $package in
	rustc | npm) command -v "$package" >/dev/null && continue ;;
	nodejs) command -v node >/dev/null && continue ;;
	linux-perf) command -v perf >/dev/null && continue ;;
	esac
	grep -qxF "$package" <<<"$installed" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
	apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
