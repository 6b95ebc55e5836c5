/* usage: readers COMMITS
 *
 * Two processes compete to write to a library: they commit, merge, rebalance, close it and open it
 * again. Meanwhile their own threads search the writing handle, and other processes open, refresh,
 * search, check and copy the library. Each view must be whole, and no older than the last commit
 * that had been acknowledged when it was asked for. */
#include "folder.h"
#include "generations.h"
#include "trial.h"

#include "base/bytes.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LIBRARY "lib"
enum { WRITERS = 2, READER_PROCESSES = 2, TEAM = 3, PATIENCE_SECONDS = 60 };

/* In memory that the processes share. It orders nothing, so as to hide no race from a sanitizer. */
static struct {
    atomic_uint acknowledged, writers, is_over;
    atomic_uint opens, views, refusals, merges, backups;
} * board;

static unsigned last_generation;

static unsigned peek(const atomic_uint *number)
{
    return atomic_load_explicit(number, memory_order_relaxed);
}

static unsigned add(atomic_uint *number, int amount)
{
    return atomic_fetch_add_explicit(number, (unsigned)amount, memory_order_relaxed);
}

/* Readers */

typedef struct {
    pm_library *lib; /* NULL: a new handle for each view */
    const atomic_uint *stop;
    pthread_t thread;
} reader;

static void require_fresh(unsigned seen, unsigned acknowledged_before)
{
    if (seen < acknowledged_before || seen > peek(&board->acknowledged) + 1)
        give_up("generation %u was seen after %u had been acknowledged", seen, acknowledged_before);
    add(&board->views, 1);
}

static void *read_until_stopped(void *context)
{
    const reader *r = context;
    pm_hits *kept = NULL; /* while its parts are merged away, and its handle is closed */
    for (unsigned turn = 0; !peek(r->stop); turn++) {
        pm_error err;
        unsigned acknowledged = peek(&board->acknowledged);
        pm_library *lib = r->lib ? r->lib : open_or_give_up(LIBRARY, 0, TEAM);
        require_done(pm_library_refresh(lib, &err), &err);
        pm_hits *view = take_view(lib);
        require_fresh(newest_in_view(view), acknowledged);
        if (turn % 8 == 1)
            require_fresh(newest_in_export(lib), acknowledged);
        if (turn % 8 == 3)
            require_fresh(newest_in_batch(lib), acknowledged);
        if (turn % 32 == 5)
            require_done(pm_library_check(lib, NULL, NULL, &err), &err);
        if (!r->lib) {
            add(&board->opens, 1);
            pm_library_close(lib);
        }
        if (turn % 16 == 0) {
            read_view(kept ? kept : view);
            pm_hits_free(kept);
            kept = view;
        } else {
            pm_hits_free(view);
        }
    }
    pm_hits_free(kept);
    return NULL;
}

static void start_readers(reader *readers, size_t count, const atomic_uint *stop)
{
    for (reader *r = readers; r < readers + count; r++) {
        r->stop = stop;
        if (pthread_create(&r->thread, NULL, read_until_stopped, r) != 0)
            give_up("cannot start a thread");
    }
}

static void await_readers(reader *readers, size_t count)
{
    for (reader *r = readers; r < readers + count; r++)
        pthread_join(r->thread, NULL);
}

static void back_up(pm_library *lib)
{
    char path[32];
    pm_error err;
    snprintf(path, sizeof path, "backup-%u", add(&board->backups, 1));
    unsigned acknowledged = peek(&board->acknowledged);
    require_done(pm_backup(lib, path, &err), &err);
    pm_library *copy = open_or_give_up(path, 0, 1);
    require_fresh(newest_in_export(copy), acknowledged);
    pm_library_close(copy);
    empty_library(path);
}

static int run_readers(const void *context)
{
    (void)context;
    pm_library *shared = open_or_give_up(LIBRARY, 0, TEAM);
    reader readers[] = {{.lib = shared}, {.lib = shared}, {.lib = NULL}};
    start_readers(readers, PM_LENGTH(readers), &board->is_over);
    do {
        back_up(shared);
        usleep(200 * 1000);
        alarm(PATIENCE_SECONDS);
    } while (!peek(&board->is_over));
    await_readers(readers, PM_LENGTH(readers));
    pm_library_close(shared);
    return 0;
}

/* Writers */

static pm_library *wait_to_write(void)
{
    const pm_open_options options = {sizeof options, TEAM, .flags = PM_OPEN_WRITE};
    while (!peek(&board->is_over)) {
        pm_library *lib;
        pm_error err;
        int rc = pm_library_open(&lib, LIBRARY, &options, &err);
        if (rc == 0)
            return lib;
        if (rc != PM_EBUSY || !strstr(err.message, "is writing to the library"))
            require_done(rc, &err);
        add(&board->refusals, 1);
        usleep(5000);
        alarm(PATIENCE_SECONDS);
    }
    return NULL;
}

static void change_library(pm_library *lib)
{
    static const char *const strategies[] = {"hash:id", "round-robin", "range:generation"};
    pm_error err;
    alarm(PATIENCE_SECONDS);
    commit_generation(lib, peek(&board->acknowledged) + 1);
    if (add(&board->acknowledged, 1) + 1 == last_generation)
        add(&board->is_over, 1);
    uint64_t upkeep = draw_below(24);
    if (upkeep == 0)
        require_done(pm_optimize(lib, &err), &err);
    if (upkeep == 1) {
        const char *strategy = strategies[draw_below(PM_LENGTH(strategies))];
        require_done(pm_rebalance(lib, strategy, 1 + (unsigned)draw_below(5), NULL, &err), &err);
    }
    add(&board->merges, upkeep <= 1);
}

static int run_writer(const void *number)
{
    begin_draws(*(const size_t *)number);
    for (pm_library *lib; (lib = wait_to_write()); usleep(10 * 1000)) {
        if (add(&board->writers, 1) > 0)
            give_up("two writers hold the library");
        atomic_uint stop = 0;
        reader readers[] = {{.lib = lib}, {.lib = lib}};
        start_readers(readers, PM_LENGTH(readers), &stop);
        for (uint64_t left = draw_below(2) ? draw_below(3) : draw_below(30);
             left > 0 && !peek(&board->is_over); left--)
            change_library(lib);
        add(&stop, 1);
        await_readers(readers, PM_LENGTH(readers));
        add(&board->writers, -1);
        pm_library_close(lib);
    }
    return 0;
}

static int create_library(const void *context)
{
    (void)context;
    pm_library *lib = open_or_give_up(LIBRARY, PM_OPEN_CREATE, TEAM);
    while (peek(&board->acknowledged) < GROUPS)
        commit_generation(lib, add(&board->acknowledged, 1) + 1);
    pm_library_close(lib);
    return 0;
}

int main(int argc, char **argv)
{
    board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (argc != 2 || board == MAP_FAILED)
        give_up("usage: readers COMMITS");
    last_generation = GROUPS + (unsigned)strtoul(argv[1], NULL, 10);
    if (await_process(start_process(create_library, NULL, PATIENCE_SECONDS)) < 0)
        give_up("cannot create the library");
    for (size_t i = 0; i < WRITERS + READER_PROCESSES; i++)
        start_process(i < WRITERS ? run_writer : run_readers, &i, PATIENCE_SECONDS);
    bool has_failed = false;
    for (size_t i = 0; i < WRITERS + READER_PROCESSES; i++) {
        has_failed |= await_process(ANY_PROCESS) < 0;
        add(&board->is_over, 1);
    }
    printf("%u commits, %u full merges and rebalances; %u opens, %u views, %u backups; "
           "%u writers refused\n",
           board->acknowledged - GROUPS, board->merges, board->opens, board->views, board->backups,
           board->refusals);
    return has_failed || board->opens == 0 || board->refusals == 0;
}
