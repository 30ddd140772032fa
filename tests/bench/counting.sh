#!/bin/bash
# What counting calls and lines costs, and what sampler.h costs.
# shellcheck source=tests/bench/common.sh
. tests/bench/common.sh

LISP=("$SOURCE"/examples/lisp/*.c)
LISP_PROGRAM='(define (f n) (if (< n 2) n (+ (f (- n 1)) (f (- n 2))))) (f 30)'

# build NAME COMPILER...: NAME.hooks and NAME.lisp
build() {
	local name=$1
	shift
	"$@" -g -pthread -D_GNU_SOURCE -I"$SOURCE" -I"$SOURCE/include" \
		"$SOURCE/tests/bench/hooks.c" -o "$name.hooks"
	# Renaming the symbol keeps the example's use of sampler.h out of the figure.
	"$@" -g -I"$SOURCE/include" -Wl,--wrap=sampler_interface_1 "${LISP[@]}" -o "$name.lisp"
}

profiled() {
	LD_PRELOAD=$LIB SAMPLER_OUTPUT=out.samples "$@"
}

# added BASE COMMAND...: how much more than BASE the command prints.
added() {
	local base=$1
	shift
	calculate "$("$@") - $base"
}

build plain gcc -O2
build pg gcc -O2 -pg
build fentry gcc -O2 -pg -mfentry
build functions gcc -O2 -finstrument-functions

heading "Counting calls, ns added to each" gprof
for work in direct indirect; do
	base=$(./plain.hooks $work 1)
	peer=$(added "$base" ./pg.hooks $work 1)
	row "-pg, $work" "$(added "$base" profiled ./pg.hooks $work 1)" "$peer" 0.5
	row "-pg -mfentry, $work" "$(added "$base" profiled ./fentry.hooks $work 1)" \
		"$(added "$base" ./fentry.hooks $work 1)" 0.5
	row "-finstrument-functions, $work (beside -pg)" \
		"$(added "$base" profiled ./functions.hooks $work 1)" "$peer"
done
base=$(milliseconds 7 ./plain.lisp "$LISP_PROGRAM")
row "-pg, the example interpreter, ms" \
	"$(added "$base" milliseconds 7 profiled ./pg.lisp "$LISP_PROGRAM")" \
	"$(added "$base" milliseconds 7 ./pg.lisp "$LISP_PROGRAM")" 0.5

heading "Counting calls on two threads, ns a call" "one thread"
row "-pg, direct" "$(profiled ./pg.hooks direct 2)" "$(profiled ./pg.hooks direct 1)" 1.25

build lines sampler-cc gcc
build coverage gcc -O0 --coverage -fprofile-update=single
build atomic gcc -O0 --coverage -fprofile-update=atomic
build optimized gcc -O2 --coverage -fprofile-update=single

heading "Counting lines, whole time" --coverage
ours=$(milliseconds 5 profiled ./lines.lisp "$LISP_PROGRAM")
row "the example interpreter, ms" "$ours" "$(milliseconds 5 ./coverage.lisp "$LISP_PROGRAM")"
row "the same, beside -O2 --coverage" "$ours" "$(milliseconds 5 ./optimized.lisp "$LISP_PROGRAM")"
row "a loop of calls, ns" "$(profiled ./lines.hooks direct 1)" "$(./coverage.hooks direct 1)"
row "the same on two threads, both exact" "$(profiled ./lines.hooks direct 2)" \
	"$(./atomic.hooks direct 2)"

heading "sampler.h, ns" limit
base=$(./plain.hooks empty 1)
row "a zone's enter and leave" "$(added "$base" profiled ./plain.hooks zones 1)" 5 1
row "the same on two threads" "$(added "$base" profiled ./plain.hooks zones 2)" 5 1
row "the same without the library" "$(added "$base" ./plain.hooks zones 1)" 1 1.25
row "sampler_bucket_switch" "$(profiled ./plain.hooks buckets 1)" 5
row "sampler_note_alloc of 32 bytes" "$(profiled ./plain.hooks allocations 1)" 5
