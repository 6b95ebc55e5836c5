#include "trial.h"

#include "base/hash.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Above the statuses with which the sanitizers end a process. */
enum { FIRST_RESULT = 100 };

static struct {
    uint64_t seed, trial, count;
} draws;

void give_up(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    _exit(EXIT_FAILURE);
}

void require_done(int rc, const pm_error *err)
{
    if (rc < 0)
        give_up("error %d: %s", rc, err->message);
}

void begin_draws(uint64_t trial)
{
    const char *seed = getenv("PRESSMARK_SEED");
    draws.seed = seed ? strtoull(seed, NULL, 10) : 1;
    draws.trial = trial;
    draws.count = 0;
}

uint64_t draw_below(uint64_t limit)
{
    draws.count++;
    return limit ? pm_hash(pm_slice_at(&draws, sizeof draws)) % limit : 0;
}

pid_t start_process(int (*work)(const void *context), const void *context, unsigned seconds)
{
    fflush(NULL);
    pid_t process = fork();
    if (process < 0)
        give_up("cannot start a process");
    if (process == 0) {
        alarm(seconds);
        exit(FIRST_RESULT + work(context));
    }
    return process;
}

int await_process(pid_t process)
{
    int status;
    if (waitpid(process, &status, 0) < 0)
        give_up("cannot wait for a process");
    if (WIFSIGNALED(status))
        fprintf(stderr, "%s\n", WTERMSIG(status) == SIGALRM ? "Hung" : strsignal(WTERMSIG(status)));
    return WIFEXITED(status) ? PM_MAX(WEXITSTATUS(status) - FIRST_RESULT, -1) : -1;
}

pm_library *open_or_give_up(const char *path, unsigned flags, unsigned threads)
{
    pm_library *lib;
    pm_error err;
    pm_open_options options = {sizeof options, .threads = threads, .flags = flags};
    require_done(pm_library_open(&lib, path, &options, &err), &err);
    return lib;
}

int append_to_buffer(const char *bytes, size_t size, void *buffer)
{
    pm_buffer_append(buffer, bytes, size);
    return 0;
}
