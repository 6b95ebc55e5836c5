/* What the trials' programs share. They run in an empty folder, and draw from PRESSMARK_SEED. */
#ifndef PM_TESTS_TRIAL_H
#define PM_TESTS_TRIAL_H

#include "pressmark.h"

#include <stdbool.h>
#include <sys/types.h>

/* Says what went wrong, and ends the process with a failure. */
__attribute__((format(printf, 1, 2))) _Noreturn void give_up(const char *format, ...);

/* Gives up unless a call of the library has succeeded. */
void require_done(int rc, const pm_error *err);

/* Starts the numbers of one trial, so that it can be replayed without those before it. */
void begin_draws(uint64_t trial);
uint64_t draw_below(uint64_t limit);

/* Runs `work` in a new process, which ends with its result. A hang ends it by SIGALRM. */
pid_t start_process(int (*work)(const void *context), const void *context, unsigned seconds);

enum { ANY_PROCESS = -1 };

/* The result of `work`, or -1 if the process failed or was killed. */
int await_process(pid_t process);

pm_library *open_or_give_up(const char *path, unsigned flags, unsigned threads);

/* A pm_write_fn whose context is a pm_buffer. */
int append_to_buffer(const char *bytes, size_t size, void *buffer);

#endif
