#!/bin/bash
# How often --fail-above is wrong about a 2 s program.
#
# Records POOL runs of the program, in turn with POOL runs that do a fifth more
# work. Each of 100 trials draws its runs from those at random, from a fixed
# seed, and never one run for both sides. Trials therefore share runs, and the
# two sides of one may be minutes apart, as in CI. The limit is 0%, so the
# noise test alone decides.
# shellcheck source=tests/bench/common.sh
. tests/bench/common.sh

POOL=${POOL:-20}
TRIALS=100
GATE_TRIPPED=3

seconds_of() {
	sampler-report --format=json "$1" | sed -n 's/^  "total_seconds": \(.*\),/\1/p'
}

record() {
	sampler-run -q -o "$1.samples" "$PROGRAMS/steady_work" "$2" >/dev/null
}

# trips KIND RUNS: the trials, out of 100, in which the gate tripped.
trips() {
	local count=0 trial run other status order files

	RANDOM=7
	for ((trial = 0; trial < TRIALS; trial++)); do
		order=() files=()
		for ((run = 0; run < POOL; run++)); do
			other=$((RANDOM % (run + 1)))
			order[run]=${order[other]-}
			order[other]=$run
		done
		for ((run = 0; run < $2; run++)); do
			files+=("--diff=same${order[run]}.samples" "$1${order[$2 + run]}.samples")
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
rounds=$(calculate "int(200 * 2 / $(seconds_of calibration.samples) / 5) * 5")
for ((run = 0; run < POOL; run++)); do
	record "same$run" "$rounds"
	record "slower$run" $((rounds * 6 / 5))
done

spread=$(for file in same*.samples; do seconds_of "$file"; done | awk '
	{ sum += $1; squares += $1 * $1 }
	END { printf "%.2f s, varying by %.1f%%", sum / NR,
		100 * sqrt((squares - sum * sum / NR) / (NR - 1)) / (sum / NR) }')
heading "The gate's errors in $TRIALS trials; runs of $spread" limit
for runs in 1 3; do
	alarms=$(trips same $runs)
	caught=$(trips slower $runs)
	row "unchanged but tripped, $runs a side" "$alarms" 4 1
	row "20% slower but passed, $runs a side" $((TRIALS - caught)) 4 1
done
