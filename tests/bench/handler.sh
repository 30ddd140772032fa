#!/bin/bash
# Time inside the SIGPROF handler, writing the file included, on real ticks.
# shellcheck source=tests/bench/common.sh
. tests/bench/common.sh
# shellcheck source=tests/bench/peers.sh
. "$SOURCE/tests/bench/peers.sh"

ROUNDS=5

# time_handler PROFILER COMMAND...: the mean microseconds of one run.
time_handler() {
	local -n profiler=$1
	rm -f handler-times
	env "${profiler[@]/#LD_PRELOAD=/LD_PRELOAD=$PROGRAMS/libhandler_timer.so:}" \
		"${@:2}" >/dev/null 2>&1
	awk '{ signals += $1; time += $2 } END { print time / signals }' handler-times
}

# in_handler PROFILER COMMAND...: the median of three runs.
in_handler() {
	for _ in 1 2 3; do
		time_handler "$@"
	done | median
}

# compare LABEL LIMIT_TO_LIBGCC LIMIT_TO_LIBUNWIND COMMAND...
# The profilers take turns, because a shared machine's speed drifts.
compare() {
	local round name ours
	rm -f ./*.times
	for ((round = 0; round < ROUNDS; round++)); do
		for name in SAMPLER GPERFTOOLS_LIBGCC GPERFTOOLS; do
			time_handler $name "${@:4}" >>$name.times
		done
	done
	ours=$(median <SAMPLER.times)
	row "$1, against libgcc" "$ours" "$(median <GPERFTOOLS_LIBGCC.times)" "$2"
	row "$1, against libunwind" "$ours" "$(median <GPERFTOOLS.times)" "$3"
	slowest=$(calculate "($ours > ${slowest:-0} ? $ours : ${slowest:-0})")
}

heading 'Microseconds in the handler' gperftools
compare 'depth 8' 1 1 "$PROGRAMS/call_chains" 8 1
compare 'depth 32' 0.5 0.5 "$PROGRAMS/call_chains" 32 1
compare 'depth 128' 0.5 0.5 "$PROGRAMS/call_chains" 128 1
compare python3 0.5 0.5 /usr/bin/python3 "$WORKLOADS/mixed.py" 2
compare sqlite3 0.5 0.5 sqlite3 :memory: ".read '$WORKLOADS/queries.sql'"
compare perl 0.5 0.5 perl "$WORKLOADS/words.pl" 2
compare clang 1 0.5 clang++ -O1 -c "$WORKLOADS/templates.cpp"
g++ -E "$WORKLOADS/templates.cpp" >templates.ii
compare cc1plus 1 0.5 "$(g++ -print-prog-name=cc1plus)" -quiet -fpreprocessed \
	templates.ii -o /dev/null

heading 'Slowdown at the default rate, in percent' limit
row 'the slowest handler above, plus a signal' \
	"$(calculate "($slowest + $("$PROGRAMS/operation" signal)) * $RATE / 1e4")" 0.5 1

heading 'Microseconds in the handler under the other timers' default
default=$(in_handler SAMPLER /usr/bin/python3 "$WORKLOADS/mixed.py" 1)
for setting in TIMER=itimer TIMER=precise FREQUENCY=10000 CLOCK=user CLOCK=wall; do
	# shellcheck disable=SC2034
	variant=("${SAMPLER[@]}" "SAMPLER_$setting")
	row "python3, $setting" \
		"$(in_handler variant /usr/bin/python3 "$WORKLOADS/mixed.py" 1)" "$default"
done

heading 'Microseconds a frame when the rule is not cached' libunwind
read -r ours theirs < <("$PROGRAMS/unwinder")
row 'interpreting the tables' "$ours" "$theirs" 0.5
