/* What the programs pressmark and pressmark-crawl know of each other. */
#ifndef PM_CLI_CRAWL_H
#define PM_CLI_CRAWL_H

#include "cli/cli.h"

#define CRAWL_COMMAND(run)                                                                         \
    {                                                                                              \
        "crawl", "URL... -o FILE", "Fetch web sites politely into a WARC archive", 1, SIZE_MAX,    \
            false, run                                                                             \
    }

/* In pressmark it becomes pressmark-crawl. pressmark-mpi links another. */
int run_crawl(arguments *args);

#endif
