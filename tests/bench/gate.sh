#!/bin/bash
# How often --fail-above is wrong about a 2 s program.
#
# Each trial has runs of its own: a base, the same program again, and one that
# does a fifth more work. The limit is 0%, so the noise test alone decides.
# shellcheck source=tests/bench/common.sh
. tests/bench/common.sh

RUNS=100
GATE_TRIPPED=3

record() {
	sampler-run -q -o "$1.samples" "$PROGRAMS/steady_work" "$2" >/dev/null
}

# trips KIND RUNS_A_SIDE: the number of trials in which the gate tripped.
trips() {
	local count=0 first run status files

	for ((first = 0; first + $2 <= RUNS; first += $2)); do
		files=()
		for ((run = first; run < first + $2; run++)); do
			files+=("--diff=base$run.samples" "$1$run.samples")
		done
		status=0
		sampler-report --fail-above=0 "${files[@]}" >/dev/null 2>stderr || status=$?
		if ((status == GATE_TRIPPED)); then
			count=$((count + 1))
		elif ((status != 0)); then
			cat stderr >&2
			return 1
		fi
	done
	echo $count
}

record calibration 200
rounds=$(calculate "int(200 * 2 / $(report_number total_seconds calibration.samples) / 5) * 5")
for ((run = 0; run < RUNS; run++)); do
	record "base$run" "$rounds"
	record "same$run" "$rounds"
	record "slower$run" $((rounds * 6 / 5))
done

spread=$(for file in base*.samples; do report_number total_seconds "$file"; done | awk '
	{ sum += $1; squares += $1 * $1 }
	END { printf "%.2f s, varying by %.1f%%", sum / NR,
		100 * sqrt((squares - sum * sum / NR) / (NR - 1)) / (sum / NR) }')
heading "The gate's errors, on runs of $spread" trials
for a_side in 1 3; do
	trials=$((RUNS / a_side))
	alarms=$(trips same $a_side)
	caught=$(trips slower $a_side)
	row "unchanged but tripped, $a_side a side" "$alarms" $trials 0.049
	row "20% slower but passed, $a_side a side" $((trials - caught)) $trials 0.049
done
