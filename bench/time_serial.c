/* The serial share of a load: time_serial LIB SOURCE
 *
 * Prints the seconds of CPU in all, and then the seconds that no second thread could help with:
 * those outside the team's parallel regions, and those in which the coordinator cuts a shard. The
 * linker puts the two wrappers in.
 */
#include "bench.h"
#include "input/feed.h"

#include <stdatomic.h>

static int64_t in_regions;
static _Atomic int64_t in_cutting;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void __real_GOMP_parallel(void (*work)(void *), void *data, unsigned threads, unsigned flags);
void __wrap_GOMP_parallel(void (*work)(void *), void *data, unsigned threads, unsigned flags);
int __real_pm_feed_next(pm_portion *portion, pm_feed *feed, pm_spool *carried, pm_error *err);
int __wrap_pm_feed_next(pm_portion *portion, pm_feed *feed, pm_spool *carried, pm_error *err);

void __wrap_GOMP_parallel(void (*work)(void *), void *data, unsigned threads, unsigned flags)
{
    in_regions -= nanoseconds();
    __real_GOMP_parallel(work, data, threads, flags);
    in_regions += nanoseconds();
}

int __wrap_pm_feed_next(pm_portion *portion, pm_feed *feed, pm_spool *carried, pm_error *err)
{
    int64_t began = nanoseconds();
    int rc = __real_pm_feed_next(portion, feed, carried, err);
    in_cutting += nanoseconds() - began;
    return rc;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int main(int argc, char **argv)
{
    int64_t began = nanoseconds();
    pm_open_options open = {sizeof open, .flags = PM_OPEN_CREATE};
    pm_load_options options = {sizeof options, .flags = PM_LOAD_MAP};
    pm_library *lib;
    require(argc == 3 && pm_library_open(&lib, argv[1], &open, &failure) == 0 &&
            pm_load(NULL, lib, (const char *[]){argv[2]}, 1, &options, &failure) == 0);
    pm_library_close(lib);
    printf("%f %f %f\n", (double)clock() / CLOCKS_PER_SEC,
           (double)(nanoseconds() - began - in_regions) / 1e9, (double)in_cutting / 1e9);
    return 0;
}
