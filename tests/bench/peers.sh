# shellcheck shell=bash disable=SC2034
# How each profiler is attached, as words for env(1), at one rate.

RATE=$(sampler-run -q -o rate.samples true &&
	sampler-report --format=json rate.samples | sed -n 's/.*"requested_hz": \([0-9]*\).*/\1/p')
GPERFTOOLS_LIB=$(cc -print-file-name=libprofiler.so)
SAMPLER=("LD_PRELOAD=$LIB" SAMPLER_OUTPUT=run.samples)
GPERFTOOLS=("LD_PRELOAD=$GPERFTOOLS_LIB" CPUPROFILE=run.prof "CPUPROFILE_FREQUENCY=$RATE")
# libgcc goes first, or libunwind would answer in its place.
GPERFTOOLS_LIBGCC=("LD_PRELOAD=libgcc_s.so.1:$GPERFTOOLS_LIB" "${GPERFTOOLS[@]:1}"
	TCMALLOC_STACKTRACE_METHOD=libgcc)

# cpu_seconds RUNS COMMAND...: the median, children included.
cpu_seconds() {
	local run TIMEFORMAT='%3U %3S'
	for ((run = 0; run < $1; run++)); do
		{ time "${@:2}" >/dev/null 2>&1; } 2>&1 | awk '{ print $1 + $2 }'
	done | median
}
