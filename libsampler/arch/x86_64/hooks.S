/* What compilers call at the start of each function. Its arguments are still in
 * their registers, so only r10, r11 and the flags may change.
 * Signal-safe. */
#include "libsampler/arch/arc_layout.h"

#define VECTOR_REGISTERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define SAVED_VECTORS (16 * 16)

/* An IFUNC resolver may be instrumented, and run before the loader has relocated
 * this library. Such a call goes uncounted. */
.macro hook name
	.globl \name
	.type \name, @function
	.p2align 6
\name:
	.cfi_startproc
	mov arcs_table@gottpoff(%rip), %r11
	test %r11, %r11
	jz .Lreturn_\name
.endm

.macro done name
.Lreturn_\name:
	ret
.endm

/* Counts the call in the arc at `arc`, if that is the right one. */
.macro try arc, scratch, from, wrong
	mov (%rsp), \scratch
	cmp \scratch, ARC_HOOK(\arc)
	jne \wrong
	mov \from, \scratch
	cmp \scratch, ARC_FROM(\arc)
	jne \wrong
	incq ARC_COUNT(\arc)
.endm

/* Counts a call that returns to `from`, or goes to `missing` with no arc. */
.macro count from, missing
	testb $1, usage_generation(%rip)
	jnz 1f
	mov %fs:(%r11), %r11
	test %r11, %r11
	jz \missing
	mov \from, %r10
	add (%rsp), %r10d
	and $(ARC_SEATS - 1), %r10d
	shl $ARC_SIZE_BITS, %r10d
	add %r10, %r11
	try %r11, %r10, \from, 2f
1:
.endm

/* The rest of `count`: the index, which takes two more registers. */
.macro count_further from, missing
2:	mov arcs_table@gottpoff(%rip), %r11
	mov %fs:(%r11), %r11
	mov ARC_TABLE_INDEX(%r11), %r11
	test %r11, %r11
	jz \missing
	mov %rax, -8(%rsp)
	mov %rcx, -16(%rsp)
	imul $ARC_HASH_FACTOR, \from, %r10
	add (%rsp), %r10d
	imul $ARC_HASH_FACTOR, %r10d, %r10d
	bswap %r10d
3:	and ARC_INDEX_MASK(%r11), %r10d
	mov ARC_INDEX_SLOTS(%r11,%r10,8), %rax
	inc %r10d
	test %rax, %rax
	jz 4f
	try %rax, %rcx, \from, 3b
4:	test %rax, %rax
	mov -8(%rsp), %rax
	mov -16(%rsp), %rcx
	jnz 1b
	jmp \missing
.endm

.macro end_hook name
	.cfi_endproc
	.size \name, . - \name
.endm

.macro gprof_hook name, from, libc_hook
hook \name
	count \from, 6f
done \name
	count_further \from, 6f
6:	mov \libc_hook(%rip), %r11
	test %r11, %r11
	jz 7f
	jmp *%r11
7:	mov \from, %r10
	call count_new
	ret
end_hook \name
.endm

	.text

/* -pg calls it after the prologue, which sets up a frame pointer. */
gprof_hook mcount, 8(%rbp), runtimes_mcount
	.globl _mcount
	.type _mcount, @function
	.set _mcount, mcount

/* -pg -mfentry calls it before the prologue. */
gprof_hook __fentry__, 8(%rsp), runtimes_fentry

hook __cyg_profile_func_enter
	count %rsi, 6f
8:	mov runtimes_function_enter(%rip), %r11
	test %r11, %r11
	jnz 7f
done __cyg_profile_func_enter
	count_further %rsi, 6f
6:	mov %rsi, %r10
	mov %rdi, %r11
	call count_new
	jmp 8b
7:	jmp *%r11
end_hook __cyg_profile_func_enter

/* Calls arcs_count_new() with r10, the return address of the hook that called
 * this, and r11. The library has no AVX code, so the upper halves of the vector
 * registers are safe where they are. */
	.type count_new, @function
count_new:
	.cfi_startproc
	push %rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register %rbp
.irp register, rax, rcx, rdx, rsi, rdi, r8, r9
	push %\register
.endr
	and $-16, %rsp
	sub $SAVED_VECTORS, %rsp
.irp number, VECTOR_REGISTERS
	movaps %xmm\number, 16 * \number(%rsp)
.endr
	mov %r10, %rdi
	mov 16(%rbp), %rsi
	mov %r11, %rdx
	call arcs_count_new
.irp number, VECTOR_REGISTERS
	movaps 16 * \number(%rsp), %xmm\number
.endr
	lea -7 * 8(%rbp), %rsp
.irp register, r9, r8, rdi, rsi, rdx, rcx, rax
	pop %\register
.endr
	pop %rbp
	.cfi_def_cfa %rsp, 8
	ret
end_hook count_new

	.section .note.GNU-stack, "", @progbits
