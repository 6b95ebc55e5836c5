/* Filling in a pm_error. Each call returns the code, and accepts a NULL err. */
#ifndef PM_BASE_ERROR_H
#define PM_BASE_ERROR_H

#include "pressmark/types.h"

__attribute__((format(printf, 3, 4))) void pm_error_set(pm_error *err, int code, const char *format,
                                                        ...);

/* A macro, so that compilers and analysers see which code comes back. */
#define pm_fail(err, code, ...) (pm_error_set((err), (code), __VA_ARGS__), (code))

static inline int pm_fail_memory(pm_error *err)
{
    return pm_fail(err, PM_ENOMEM, "out of memory");
}

/* Reports errno as "PATH: cannot ACTION: cause". `path` may be NULL. */
int pm_fail_system(pm_error *err, const char *path, const char *action);

/* Hands on an error that was kept for later. Returns 0 if it holds none. */
int pm_error_forward(pm_error *err, const pm_error *kept);

#endif
