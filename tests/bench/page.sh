#!/bin/bash
# The HTML report in headless Chromium with no GPU, on large profiles.
# shellcheck source=tests/bench/common.sh
. tests/bench/common.sh

OPEN_LIMIT_MS=2000
# A response within a tenth of a second feels immediate.
ACTION_LIMIT_MS=100

time_page() {
	local elapsed action limit

	"$PROGRAMS/many_stacks" "$1" "$2" >large.samples
	sampler-report large.samples -o large.html
	node "$SOURCE/tests/consumers/browser/timing.js" large.html >timings

	heading "HTML report, $1 stacks in $2 samples ($(du -m large.html | cut -f1) MB), ms" limit
	while read -r elapsed action; do
		[[ $action == open ]] && limit=$OPEN_LIMIT_MS || limit=$ACTION_LIMIT_MS
		row "$action" "$elapsed" "$limit" 1
	done <timings
}

time_page 100000 100000
time_page 100000 1000000
