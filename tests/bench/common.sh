# shellcheck shell=bash disable=SC2034
# Sourced by every benchmark, which then runs in a scratch folder with the
# built tools in PATH. A benchmark fails if it misses a target.
set -euo pipefail
export LC_ALL=C.UTF-8

SOURCE=$PWD
BUILD=$(realpath "${BUILD:-build}")
LIB=$BUILD/lib/libsampler.so
PROGRAMS=$BUILD/tests/bench
FIXTURES=$BUILD/tests/fixtures
WORKLOADS=$SOURCE/tests/workloads
PATH=$BUILD/bin:$PATH

missed=0
scratch=$(mktemp -d)
trap 'status=$?; rm -rf "$scratch"; exit $((status ? status : missed > 0))' EXIT
cd "$scratch"

heading() {
	printf '\n%s\n%-46s %10s %10s %7s  %s\n' "$1" '' sampler "${2:-peer}" \
		ratio target
}

# row LABEL OURS PEER [HIGHEST_RATIO]
row() {
	awk -v label="$1" -v ours="$2" -v peer="$3" -v limit="${4:-}" 'BEGIN {
		ratio = peer > 0 ? ours / peer : 1e9
		miss = limit != "" && ratio > limit
		printf "%-46s %10.4g %10.4g %7.2f  %s%s\n", label, ours, peer,
			ratio, limit == "" ? "" : "<= " limit, miss ? "  MISSED" : ""
		exit miss
	}' || missed=$((missed + 1))
}

# calculate EXPRESSION
calculate() {
	awk "BEGIN { print $1 }"
}

median() {
	sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# report_number KEY FILE [OPTION...]
report_number() {
	sampler-report --no-inline --format=json "${@:2}" |
		sed -n "s/^  \"$1\": \([0-9.e+-]*\),/\1/p"
}

# milliseconds RUNS COMMAND...: the median elapsed time.
milliseconds() {
	local runs=$1 run start
	shift
	for ((run = 0; run < runs; run++)); do
		start=$EPOCHREALTIME
		"$@" >/dev/null 2>"$scratch/stderr" || {
			cat "$scratch/stderr" >&2
			return 1
		}
		calculate "($EPOCHREALTIME - $start) * 1000"
	done | median
}
