#!/bin/bash
# Each export of real, packed 10 s profiles, and how exports grow with size.
# shellcheck source=tests/bench/common.sh
. tests/bench/common.sh

FORMATS=(html svg pprof callgrind firefox)
LIMIT_MS=100

time_exports() {
	local format

	heading "Exports of $1, ms" limit
	for format in "${FORMATS[@]}"; do
		row "$format" "$(milliseconds 7 sampler-report --format="$format" "$2")" $LIMIT_MS 1
	done
	for format in text html; do
		row "--diff as $format" \
			"$(milliseconds 7 sampler-report --format=$format --diff="$2" "$2")" $LIMIT_MS 1
	done
}

sampler-run -q -o python.samples python3-dbg "$WORKLOADS/mixed.py" 10 >/dev/null
time_exports "10 s of python3-dbg" python.samples

# shellcheck disable=SC2016
sampler-run -q -o clang.samples bash -c \
	'while ((SECONDS < 10)); do clang++ -std=c++17 -O2 -c "$0"; done' "$WORKLOADS/templates.cpp"
time_exports "10 s of clang" clang.samples

# Tables that outgrow the caches cost more for each entry; a quadratic step
# would cost ten times as much.
"$PROGRAMS/many_stacks" 30000 30000 >small.samples
"$PROGRAMS/many_stacks" 300000 300000 >large.samples
heading "Exports of 300,000 distinct stacks, ms" "30,000 x10"
for format in "${FORMATS[@]}"; do
	small=$(milliseconds 3 sampler-report --format="$format" small.samples)
	row "$format" "$(milliseconds 3 sampler-report --format="$format" large.samples)" \
		"$(calculate "10 * $small")" 2
done
