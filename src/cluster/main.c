/* pressmark-mpi. Every rank runs the same command, and only rank 0 is heard. */
#include "cli/cli.h"
#include "cli/output.h"
#include "cluster/binding.h"
#include "cluster/carrier.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static ssize_t discard(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    (void)bytes;
    return (ssize_t)size;
}

/* Only the streams fall silent, so what MPI or a sanitizer writes still gets out. */
static void fall_silent(void)
{
    FILE *nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){.write = discard});
    if (nowhere)
        stdout = stderr = nowhere;
}

static double cpu_seconds(void)
{
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

static double cpu_seconds_at_start;

/* A rank that ends early must not leave the others waiting for its next step. The launcher ends the
 * job at the first status that is not 0, so only rank 0 has one. */
static void leave_job(int status, void *world)
{
    fflush(NULL);
    if (getenv("PRESSMARK_MPI_COSTS"))
        dprintf(STDERR_FILENO, "rank %u: %" PRIu64 " bytes sent, %.3f s of CPU\n",
                pm_cluster_rank(world), carried_bytes(), cpu_seconds() - cpu_seconds_at_start);
    pm_cluster_conclude(job_ranks, PM_ECANCELED, &(pm_error){PM_ECANCELED, "it has ended"});
    stop_carrier();
    if (status != STATUS_DONE && !pm_cluster_leads(world))
        _exit(STATUS_DONE);
}

int main(int argc, char **argv)
{
    pm_cluster *world = start_carrier();
    job_ranks = world->size > 1 ? world : NULL;
    is_launched = getenv("PMIX_RANK") || getenv("PMI_RANK");
    cpu_seconds_at_start = cpu_seconds();
    on_exit(leave_job, world);
    /* The launcher's terminal would have each line written apart. */
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    if (!pm_cluster_leads(world))
        fall_silent();
    pm_error err;
    return settle_binding(job_ranks, &err) < 0 ? report_error(&err) : run_program(argc, argv);
}
