/* Chooses the instruction set when the program starts. */
#pragma once

/* Marks a hot function: it is compiled twice, for plain x86-64 and for AVX2 with FMA, with all
 * that it calls in its own file inlined. ThreadSanitizer cannot run the selector. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#if __GNUC__ >= 12
#define WIDE_TARGET "arch=x86-64-v3"
#define WIDE_FEATURE "x86-64-v3"
#else
#define WIDE_TARGET "avx2"
#define WIDE_FEATURE "avx2"
#endif
#define VECTORISED __attribute__((target_clones(WIDE_TARGET, "default"), flatten))

static inline int dispatch_is_wide(void) {
    return __builtin_cpu_supports(WIDE_FEATURE);
}
#else
#define WIDE_FEATURE ""
#define VECTORISED

static inline int dispatch_is_wide(void) {
    return 0;
}
#endif

/* Lets a loop over several rows of one array run in vector lanes. */
#ifdef __clang__
#define INDEPENDENT_ITERATIONS
#else
#define INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif
