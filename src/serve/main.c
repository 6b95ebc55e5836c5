/* pressmark-serve, which `pressmark serve` becomes. It is a program apart so that other commands do
 * not load libmicrohttpd and GnuTLS. */
#include "cli/output.h"
#include "cli/serve.h"
#include "serve/addresses.h"
#include "serve/http.h"

#include <sched.h>
#include <signal.h>

enum { FEWEST_THREADS = 4, MOST_THREADS = 256 };

/* A thread serves its connections in turn, so a few more than CPUs keep one slow request from
 * holding up many. */
static unsigned usual_threads(void)
{
    cpu_set_t cpus;
    int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
    return count < FEWEST_THREADS ? FEWEST_THREADS
           : count > MOST_THREADS ? MOST_THREADS
                                  : (unsigned)count;
}

static int serve_until_signalled(site *s, const listener *l, unsigned threads)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    http_server *server = http_start(s, l->socket, threads);
    if (!server) {
        say("cannot start the server's threads");
        return STATUS_FAILED;
    }
    say("serving at http://%s/%s", l->name, s->is_local ? "" : " to anyone who can reach it");
    while (sigtimedwait(&endings, NULL, &(struct timespec){.tv_sec = 1}) < 0) {
        http_end_overdue(server);
        site_refresh(s); /* an idle server must not keep the files of old commits */
    }
    http_stop(server);
    return STATUS_DONE;
}

static int open_and_serve(site *s, const arguments *args, const char *address, unsigned threads)
{
    /* Requests are what runs in parallel, so each search stays on its own thread. */
    const pm_open_options open = {sizeof open, .threads = 1};
    pm_error err;
    if (pm_library_open(&s->lib, args->words[0], &open, &err) < 0)
        return report_error(&err);
    listener l;
    int status = open_listener(&l, args, address);
    s->is_local = l.is_loopback;
    if (status == STATUS_DONE)
        status = serve_until_signalled(s, &l, threads);
    site_close(s);
    return status;
}

static int parse_and_serve(arguments *args)
{
    site s = {.title = "Library catalogue", .timeout = 30, .mutex = PTHREAD_MUTEX_INITIALIZER};
    const char *address = "127.0.0.1:8080";
    unsigned threads = usual_threads();
    const option options[] = {
        {"--listen", OPTION_TEXT, &address, "HOST:PORT", "port 0 is any free one (127.0.0.1:8080)"},
        {"--title", OPTION_TEXT, &s.title, "TEXT", "the name on every page (Library catalogue)"},
        {"--url", OPTION_TEXT, &s.url, "URL", "the address that readers use, through a proxy"},
        {"--timeout", OPTION_POSITIVE, &s.timeout, "N",
         "seconds to send a request, and to take its answer (30)"},
        {"--threads", OPTION_POSITIVE, &threads, "N", "(one for each CPU, and at least 4)"},
    };
    parse_arguments(args, options, LENGTH(options));
    if (s.url && !host_of_url(s.url))
        return usage_error(args, "--url needs an address such as https://example.org/library/");
    if (threads > MOST_THREADS)
        return usage_error(args, "--threads can be at most %d", MOST_THREADS);
    return open_and_serve(&s, args, address, threads);
}

int main(int argc, char **argv)
{
    static const command self = SERVE_COMMAND(parse_and_serve);
    prepare_streams();
    signal(SIGPIPE, SIG_IGN);
    return finish_output(self.run(&(arguments){&self, argv + 1, (size_t)argc - 1}));
}
