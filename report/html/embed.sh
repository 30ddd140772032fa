#!/bin/sh
# Usage: embed.sh PAGE FILE...
# Prints C source for html_page: PAGE, with the style sheets and scripts among
# the FILEs in place of its two markers. The scripts become one module, so they
# lose their imports and must come in order of dependency.
set -eu

page=$1
shift

insert() {
	suffix=$1
	shift
	for file; do
		case $file in
		*"$suffix") sed '/^import .*;$/d' "$file" ;;
		esac
	done
}

assemble() {
	while IFS= read -r line; do
		case $line in
		'/* The build puts the style sheets here. */') insert .css "$@" ;;
		'/* The build puts the scripts here. */') insert .js "$@" ;;
		*) printf '%s\n' "$line" ;;
		esac
	done <"$page"
}

echo 'const char html_page[] ='
assemble "$@" | od -An -v -to1 | sed 's/ /\\/g; s/.*/"&"/'
echo ';'
