/* The crawl command, as pressmark-crawl and pressmark-mpi both run it. */
#ifndef PM_CRAWL_COMMAND_H
#define PM_CRAWL_COMMAND_H

#include "cli/cli.h"

/* Runs the load command on the words that follow its name, and returns its exit status. */
typedef int (*load_runner)(arguments *args);

/* Returns an exit status. The cluster may be NULL. */
int run_crawl_on(pm_cluster *cluster, arguments *args, load_runner load);

#endif
