#!/bin/bash
# How far each profiler is from the truth that a program measures for itself, all
# at one rate. An error is the larger of two functions' errors in seconds, as a
# percentage of the program's CPU time, so it catches wrong totals and wrong shares.
# shellcheck source=tests/bench/common.sh
. tests/bench/common.sh
# shellcheck source=tests/bench/peers.sh
. "$SOURCE/tests/bench/peers.sh"

known=$FIXTURES/timing/known

# Each of these records its arguments, and prints "function seconds" lines.

by_sampler() {
	env "${SAMPLER[@]}" "$@" >truth
	sampler-report --no-inline --format=folded run.samples 2>/dev/null |
		awk '{ count = split($1, frames, ";")
			for (i = 1; i <= count; i++) print frames[i], $NF / 1e6 }'
}

by_gperftools() {
	env "${GPERFTOOLS[@]}" "$@" >truth 2>/dev/null
	google-pprof --text "$1" run.prof 2>/dev/null |
		awk -v rate="$RATE" 'NR > 1 { print $6, $4 / rate }'
}

by_perf() {
	perf record -q -N -e cpu-clock -F "$RATE" --call-graph dwarf "$@" >truth
	perf script --no-inline -F period,ip,sym 2>/dev/null |
		awk 'NF == 1 { period = $1 } NF > 1 { print $2, period / 1e9 }'
}

# error PROFILER SECOND_FUNCTION WORKLOAD...: the median of three runs.
error() {
	for _ in 1 2 3; do
		"by_$1" "$known" "${@:3}" >found
		tr -d '{}":,' <truth | awk -v second="$2" '
			function off(found, truth) {
				return found > truth ? found - truth : truth - found
			}
			NR == 1 { a = $2; b = $4; total = $6; next }
			{ seconds[$1] += $2 }
			END {
				a = off(seconds["first"], a); b = off(seconds[second], b)
				print 100 * (a > b ? a : b) / total
			}' - found
	done | median
}

# compare LABEL MOST_POINTS SECOND_FUNCTION WORKLOAD...
compare() {
	local ours verdict=
	ours=$(error sampler "${@:3}")
	if [[ -n $2 ]] && (($(calculate "($ours > $2)"))); then
		verdict='  MISSED'
		missed=$((missed + 1))
	fi
	printf '%-35s %10.1f %10.1f %10.1f  %s%s\n' "$1" "$ours" \
		"$(error gperftools "${@:3}")" "$(error perf "${@:3}")" "${2:+<= $2}" "$verdict"
}

printf '\n%s\n%-35s %10s %10s %10s  %s\n' 'Error, in points of CPU time' '' \
	sampler gperftools perf target
compare 'known split' 3 second split 2
compare 'unequal threads' 2 second unequal-threads 2
compare 'threads of 2 ms' 5 second short-threads 2
for period in 1 4 10 16.7; do
	compare "loop with a period of $period ms" 5 second periodic 0.6 "$period"
done
compare 'half in read()' 5 in_kernel reading 1
compare 'half in page faults' 5 in_kernel faulting 1
compare 'a 50 ms program' '' second split 0.05

heading 'Percent off the rate asked for' limit
for rate in 1000 10000; do
	env "${SAMPLER[@]}" "SAMPLER_FREQUENCY=$rate" "$known" classic 1 >/dev/null
	row "$rate Hz" "$(calculate "sqrt(($(report_number rate_hz run.samples) / $rate - 1) ^ 2) * 100")" 5 1
done
