/* primitives.h - all that an instruction set must supply to get a scanner.
 *
 * The scanner is written once, in headers, and compiled anew in the .c file of each instruction set, so that
 * the primitives are inlined into it. Such a file therefore has this order, and portable.c is a model:
 *
 *   1. It defines three things, without which these headers do not compile:
 *
 *          SCAN_TARGET        the attribute that lets a function use the instructions, or nothing
 *          SCAN_VECTOR_BYTES  the width of a vector register, 16 or 32
 *          struct block       BLOCK_BYTES bytes of text, in whatever form suits the primitives
 *
 *   2. It includes kernel.h.
 *   3. It defines the five functions that are declared below.
 *   4. It defines its scan_function, with SCAN_TARGET, as one call of kernel_scan.
 *
 * scan.c then offers it, and the unit tests try every scanner that is offered.
 * A mask has one bit for each byte of a block: bit 0 for the first, and bit 63 for the last. */
#ifndef TRACEPEAK_FORMATS_CHROME_SCAN_PRIMITIVES_H
#define TRACEPEAK_FORMATS_CHROME_SCAN_PRIMITIVES_H

#include <stdint.h>

#if !defined(SCAN_TARGET) || !defined(SCAN_VECTOR_BYTES)
#error "define SCAN_TARGET, SCAN_VECTOR_BYTES and struct block first; see primitives.h"
#endif

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tracepeak needs a little-endian processor"
#endif

/* For every function of the scanner: a call would cost more than most of them do. */
#define SCAN_INLINE static inline __attribute__((always_inline)) SCAN_TARGET

/* For a condition that is hardly ever true, so that its branch is kept out of the way. */
#define SCAN_RARELY(condition) __builtin_expect((condition), 0)

enum { BLOCK_BYTES = 64 };

/* The BLOCK_BYTES bytes at `text`, which need not be aligned. */
SCAN_INLINE struct block block_load(const char *text);

/* The mask of the bytes that equal `byte`, which is ASCII. */
SCAN_INLINE uint64_t block_equal(struct block block, char byte);

/* The mask of the bytes from `first` to `last`, both included and both ASCII. */
SCAN_INLINE uint64_t block_between(struct block block, char first, char last);

/* The mask of JSON's white space: space, tab, line feed and carriage return. */
SCAN_INLINE uint64_t block_spaces(struct block block);

/* Bit i of the result is set if an odd number of the bits 0 to i of `mask` are. */
SCAN_INLINE uint64_t prefix_xor(uint64_t mask);

#endif
