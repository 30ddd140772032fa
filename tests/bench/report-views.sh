#!/bin/bash
# Every view and format of packed ten-second profiles.
# shellcheck source=tests/bench/common.sh
. tests/bench/common.sh

LIMIT_MS=100

views=$(sampler-report --help |
	sed -nE '/^Views:/,/^$/s/^ +(--[a-z]+).*/\1/p' | grep -vx -- --diff)
formats=$(sampler-report --help | sed -n 's/^Formats: text|//p' | tr '|' ' ')

measure() {
	row "$*" "$(milliseconds 7 sampler-report "$@" app.samples)" $LIMIT_MS 1
}

# profile LABEL COMMAND...
profile() {
	heading "Each view of $1, ms" limit
	shift
	sampler-run -q -o app.samples "$@" >/dev/null
	for view in $views --diff=app.samples --own-code --focus=main; do
		# Programs from packages come without their source.
		[[ $view == --annotate ]] && ! sampler-report "$view" app.samples &>/dev/null &&
			continue
		measure "$view"
	done
	for format in $formats; do
		measure "--format=$format"
	done
	for view in --graph --tree --inverted --lines; do
		measure "$view" --format=json
	done
}

profile python3-dbg python3-dbg "$WORKLOADS/mixed.py" 10
profile clang clang++ -std=c++17 -O2 -DCOPIES=10 -c -o /dev/null "$WORKLOADS/templates.cpp"
"$PROGRAMS/make_samples" 1000000 >input.samples
profile sampler-report bash -c 'while ((SECONDS < 10)); do sampler-report input.samples; done'
