#!/bin/bash
# Usage: complete.sh LINE
# Prints what bash offers for a Tab at the end of LINE, sorted, on one line.

# shellcheck source=/dev/null
. /usr/share/bash-completion/bash_completion
# shellcheck source=/dev/null
. "$(dirname "$0")/../../completion/sampler.bash"

# It only works while readline is completing.
compopt() {
	:
}

# A command to hand over to.
complete -W '--guest-option' guest

COMP_LINE=$1
COMP_POINT=${#COMP_LINE}
# Readline makes words of these two characters.
spaced=${COMP_LINE//=/ = }
read -ra COMP_WORDS <<<"${spaced//:/ : }"
[[ $COMP_LINE == *' ' ]] && COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))

function=$(complete -p "${COMP_WORDS[0]}" | sed 's/.*-F \([^ ]*\).*/\1/')
"$function" "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\n' "${COMPREPLY[@]}" | LC_ALL=C sort -u | paste -sd ' '
