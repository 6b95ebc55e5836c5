#include "trial.h"

#include "arena.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

typedef struct {
    int rc;
    pm_error err;
    char *text;
} result;

typedef enum { OLD_STATE = 1 << 0, NEW_STATE = 1 << 1 } state; /* both, if they look alike */

/* Only the first complaint of a run is kept. */
#define COMPLAIN(t, ...)                                                                           \
    ((void)(*(t)->complaint || snprintf((t)->complaint, sizeof(t)->complaint, __VA_ARGS__)))

static result perform(const trial *t, action act, pm_library *lib)
{
    result r = {0};
    size_t size;
    stage on = {lib, t->scenario->argument, t->fault->threads, open_memstream(&r.text, &size),
                &r.err};
    MUST(on.out);
    r.rc = act ? act(&on) : 0;
    MUST(fclose(on.out) == 0);
    return r;
}

static pm_library *open_library(trial *t)
{
    pm_library *lib = NULL;
    pm_error err;
    pm_open_options options = {sizeof options, t->fault->threads,
                               .flags = t->scenario->access == WRITES_LIBRARY ? PM_OPEN_WRITE : 0};
    if (t->scenario->access != OPENS_NOTHING && pm_library_open(&lib, LIBRARY, &options, &err) < 0)
        COMPLAIN(t, "the library does not open: %s", err.message);
    return lib;
}

static void expect_text(trial *t, const char *what, const char *actual, const char *expected)
{
    size_t line = 0;
    for (size_t at = 0; actual[at] == expected[at]; at++) {
        if (!actual[at])
            return;
        line = actual[at] == '\n' ? at + 1 : line;
    }
    COMPLAIN(t, "%s has '%.*s' for '%.*s'", what, (int)strcspn(actual + line, "\n"), actual + line,
             (int)strcspn(expected + line, "\n"), expected + line);
}

/* Returns the states that the arena is in, of those that are allowed. */
static unsigned expect_state(trial *t, const char *when, unsigned allowed)
{
    result seen = perform(t, t->scenario->observe, NULL);
    unsigned found = (strcmp(seen.text, t->before) == 0 ? OLD_STATE : 0) |
                     (strcmp(seen.text, t->after) == 0 ? NEW_STATE : 0);
    if (!found && (allowed & OLD_STATE) && (t->scenario->traits & PIECEMEAL))
        found = OLD_STATE;
    if (seen.rc < 0)
        COMPLAIN(t, "%s: %s", when, seen.err.message);
    else if (!(found & allowed))
        expect_text(t, when, seen.text, allowed & NEW_STATE ? t->after : t->before);
    free(seen.text);
    return found & allowed;
}

static void expect_success(trial *t, const char *what, const result *r)
{
    if (r->rc < 0)
        COMPLAIN(t, "%s failed: %s", what, r->err.message);
    else
        expect_text(t, what, r->text, t->answer);
}

static void expect_cause(trial *t, const result *r)
{
    fault_kind kind = t->fault->kind;
    int code = kind == FAULT_MEMORY ? PM_ENOMEM : PM_EIO;
    const char *cause =
        kind == FAULT_MEMORY ? "memory" : strerror(kind == FAULT_DEVICE ? EIO : ENOSPC);
    if (r->rc != code || r->err.code != code || !strstr(r->err.message, cause))
        COMPLAIN(t, "error %d does not name the cause: %s", r->rc, r->err.message);
}

/* The same call must finish the job. Returns false if the handle asks to be opened again, as one
 * may if RocksDB has failed it. */
static bool try_again(trial *t, pm_library *lib, bool is_new_handle)
{
    result r = perform(t, t->scenario->act, lib);
    bool is_spent = r.rc < 0 && !is_new_handle && strstr(r.err.message, "open the library again");
    if (!is_spent)
        expect_success(t, is_new_handle ? "a second try" : "a second try on its handle", &r);
    free(r.text);
    return !is_spent;
}

/* With no step by hand, a writer gets in and the job gets done. */
static void recover(trial *t, unsigned found)
{
    pm_library *lib = *t->complaint ? NULL : open_library(t);
    if (!*t->complaint && found == OLD_STATE)
        try_again(t, lib, true);
    pm_library_close(lib);
    expect_state(t, "the state after recovery", NEW_STATE);
}

static void start_fault(const trial *t, uint64_t point)
{
    if (t->fault->kind == FAULT_FULL_DISK)
        arena_fill_disk(point);
    trigger_arm(t->fault->kind, point, t->fault->persists);
}

static void end_fault(void)
{
    trigger_disarm();
    arena_free_disk();
}

/* A fault that passes is over by now, and the handle must go on working. */
static unsigned carry_on(trial *t, pm_library *lib, unsigned *found)
{
    end_fault();
    *found = expect_state(t, "the state after an error", OLD_STATE | NEW_STATE);
    bool is_due = *found == OLD_STATE || !t->scenario->observe;
    return is_due && try_again(t, lib, false) ? NEW_STATE : OLD_STATE | NEW_STATE;
}

static verdict fail_call(trial *t, pm_library *lib, uint64_t point)
{
    start_fault(t, point);
    result r = perform(t, t->scenario->act, lib);
    unsigned found = 0;
    unsigned allowed = r.rc < 0 ? OLD_STATE | NEW_STATE : NEW_STATE;
    if (r.rc < 0)
        expect_cause(t, &r);
    else
        expect_success(t, "the answer", &r);
    free(r.text);
    if (r.rc < 0 && !t->fault->persists)
        allowed = carry_on(t, lib, &found);
    pm_library_close(lib);
    trigger_disarm();
    unsigned closed = expect_state(t, "the state after closing", allowed);
    end_fault();

    /* A success must last, whichever of its syncs failed. */
    bool is_modelled = t->fault->kind == FAULT_DEVICE || t->fault->kind == FAULT_SPACE;
    if (is_modelled && allowed == NEW_STATE && !(t->scenario->traits & PIECEMEAL)) {
        disk_cut_power();
        disk_reboot();
        expect_state(t, "the state after a success and a power cut", NEW_STATE);
    }
    if (t->scenario->observe && (t->fault->kind != FAULT_MEMORY || closed == OLD_STATE))
        recover(t, closed);
    if (r.rc < 0)
        return (found ? found : closed) == NEW_STATE ? LEFT_NEW : LEFT_OLD;
    return trigger_has_struck() || t->fault->kind == FAULT_FULL_DISK ? ABSORBED : UNTOUCHED;
}

static verdict cut_power(trial *t, pm_library *lib, uint64_t point)
{
    start_fault(t, point);
    result r = perform(t, t->scenario->act, lib);
    bool is_acknowledged = !trigger_has_struck() && !(t->scenario->traits & PIECEMEAL);
    expect_success(t, "the answer", &r);
    free(r.text);
    pm_library_close(lib);
    end_fault();
    if (!trigger_has_struck())
        disk_cut_power();
    disk_reboot();
    unsigned found = expect_state(t, "the state after the cut",
                                  is_acknowledged ? NEW_STATE : OLD_STATE | NEW_STATE);
    recover(t, found);
    return is_acknowledged ? ABSORBED : found == NEW_STATE ? LEFT_NEW : LEFT_OLD;
}

static size_t count_descriptors(void)
{
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    MUST(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

verdict trial_run(trial *t, uint64_t point)
{
    *t->complaint = '\0';
    if (t->scenario->observe)
        arena_reset();
    size_t descriptors = count_descriptors();
    int64_t mapped = mapped_bytes();
    fault_kind kind = t->fault->kind;
    if (kind != FAULT_MEMORY && kind != FAULT_FULL_DISK)
        disk_start(t->fault->unsynced, t->seed + point);
    pm_library *lib = open_library(t);
    verdict v = *t->complaint             ? WRONG
                : kind == FAULT_POWER_CUT ? cut_power(t, lib, point)
                                          : fail_call(t, lib, point);
    disk_stop();
    if (count_descriptors() != descriptors)
        COMPLAIN(t, "a file was left open");
    if (mapped_bytes() != mapped)
        COMPLAIN(t, "pages were left mapped");
    return *t->complaint ? WRONG : v;
}

static char *rehearsed(trial *t, action act, pm_library *lib)
{
    result r = perform(t, act, lib);
    if (r.rc < 0)
        COMPLAIN(t, "it fails without a fault: %s", r.err.message);
    return r.text;
}

/* The least power of two of free pages that is enough. */
static uint64_t pages_needed(trial *t)
{
    uint64_t pages = 1;
    for (verdict v; (v = trial_run(t, pages)) == LEFT_OLD || v == LEFT_NEW;)
        pages *= 2;
    *t->complaint = '\0';
    return pages;
}

void trial_rehearse(trial *t)
{
    arena_reset();
    t->before = rehearsed(t, t->scenario->observe, NULL);
    pm_library *lib = open_library(t);
    if (*t->complaint)
        return;
    trigger_arm(t->fault->kind, NEVER, false);
    t->answer = rehearsed(t, t->scenario->act, lib);
    pm_library_close(lib);
    trigger_disarm();
    t->after = rehearsed(t, t->scenario->observe, NULL);
    /* A power cut may also come after the last call. */
    t->points = trigger_calls() + (t->fault->kind == FAULT_POWER_CUT);
    if (t->fault->kind == FAULT_FULL_DISK && !*t->complaint)
        t->points = pages_needed(t) + 1;
}

void trial_free(trial *t)
{
    free(t->answer);
    free(t->before);
    free(t->after);
}
