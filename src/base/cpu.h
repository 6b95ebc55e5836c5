/* Hints for hot loops, and the choice of instruction set at run time. */
#ifndef PM_BASE_CPU_H
#define PM_BASE_CPU_H

/* Compiles a static function for AVX2 machines and for the baseline; the loader picks one. */
#if defined(PM_HAVE_TARGET_CLONES) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define PM_KERNEL __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define PM_KERNEL
#endif

/* Helpers of a kernel must be inlined to share its instruction set. */
#define PM_INLINE static inline __attribute__((always_inline))

#define PM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum { PM_CACHE_LINE = 64 };

#endif
