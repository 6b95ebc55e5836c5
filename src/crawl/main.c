/* pressmark-crawl, which `pressmark crawl` becomes. It is a program apart so that other commands do
 * not load libcurl, which would add half to their time, and a crawl does not load RocksDB. */
#include "cli/crawl.h"
#include "cli/output.h"
#include "crawl/command.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* The words are --, the library and the one archive. */
static int load_in_child(arguments *args)
{
    const char *const words[] = {"load", args->words[0], args->words[1], args->words[2]};
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        _exit(become_sibling("pressmark", words, LENGTH(words)));
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status)) {
        say("%s: the load did not finish", args->words[1]);
        return STATUS_FAILED;
    }
    return WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
    static const command self = CRAWL_COMMAND(NULL);
    prepare_streams();
    signal(SIGXFSZ, SIG_IGN);
    arguments args = {&self, argv + 1, (size_t)argc - 1};
    return finish_output(run_crawl_on(NULL, &args, load_in_child));
}
