/* A rank cannot become another program, so pressmark-mpi carries the crawler in it. */
#include "cli/crawl.h"

#include "crawl/command.h"

int run_crawl(arguments *args)
{
    return run_crawl_on(job_ranks, args, run_load);
}
