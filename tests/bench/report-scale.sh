#!/bin/bash
# sampler-report on very many samples, and on very many files.
# shellcheck source=tests/bench/common.sh
. tests/bench/common.sh

# copies COUNT FILE
copies() {
	local copy
	for ((copy = 0; copy < $1; copy++)); do
		cat "$2"
	done
}

# scale LABEL SMALL LARGE: the second file has ten million samples or more, and
# ten times as many as the first.
scale() {
	local small large kilobytes
	small=$(milliseconds 3 sampler-report "$2")
	large=$(milliseconds 3 sampler-report "$3")
	kilobytes=$(command time -f %M sampler-report "$3" 2>&1 >/dev/null)
	row "$1, ms" "$large" 5000 1
	row "$1, peak MB" "$(calculate "$kilobytes * 1024 / 1e6")" 500 1
	row "$1, ms against a tenth" "$large" "$small" 10
	rm "$2" "$3"
}

# scale_recording LABEL COMMAND...: copies of a real recording, unpacked.
scale_recording() {
	local label=$1 samples
	shift
	SAMPLER_OUTPUT=one.samples SAMPLER_FREQUENCY=5000 LD_PRELOAD=$LIB "$@" >/dev/null
	samples=$(report_number samples one.samples)
	copies $((1000000 / samples + 1)) one.samples >small.samples
	copies 10 small.samples >large.samples
	scale "$label" small.samples large.samples
}

heading 'The report of ten million samples' limit
scale_recording python3-dbg python3-dbg "$WORKLOADS/mixed.py" 5
scale_recording clang clang++ -std=c++17 -O2 -c -o /dev/null "$WORKLOADS/templates.cpp"
"$PROGRAMS/make_samples" 1000000 >small.samples
"$PROGRAMS/make_samples" 10000000 >large.samples
scale 'made-up, 470,000 distinct stacks' small.samples large.samples

# Symbolizing is nearly all that one file costs, so a second time for any
# module would show in the last row.
heading 'The sum of 1,000 ranks of python3-dbg' 'fewer'
for rank in {0..9}; do
	SLURM_PROCID=$rank SAMPLER_OUTPUT=0.%r.rank LD_PRELOAD=$LIB \
		python3-dbg "$WORKLOADS/mixed.py" 0.5 >/dev/null
	for copy in {1..99}; do
		cp "0.$rank.rank" "$copy.$rank.rank"
	done
done
thousand=$(milliseconds 5 sampler-report ./*.rank)
row 'ms against 100 files' "$thousand" "$(milliseconds 5 sampler-report ./?.?.rank)" 10
row 'ms against 10 files' "$thousand" "$(milliseconds 5 sampler-report 0.?.rank)" 10
