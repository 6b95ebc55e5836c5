#include "crawl/command.h"

#include "cli/load_report.h"
#include "cli/output.h"
#include "crawl/crawl.h"
#include "crawl/parts.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static volatile sig_atomic_t is_interrupted;

static void on_interrupt(int signal_number)
{
    (void)signal_number;
    is_interrupted = true;
}

static void handle_interrupts(void (*handler)(int))
{
    /* A second one ends the program at once, which is safe too. */
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void erase_line(void)
{
    if (is_interactive(stderr))
        erase_progress();
}

static void say_remark(const char *url, const char *text, void *context)
{
    (void)context;
    erase_line();
    say("%s: %s", url, text);
}

static int show_progress(const pm_crawl_report *r, void *context)
{
    (void)context;
    if (is_interactive(stderr)) {
        fprintf(stderr, "\r%s pages  %s  %s to go\033[K", count_text(r->pages).text,
                bytes_text((double)r->bytes).text, count_text(r->left).text);
        fflush(stderr);
    }
    return is_interrupted;
}

static void say_count(uint64_t count, const char *what)
{
    if (count > 0)
        fprintf(stderr, ", %s %s", count_text(count).text, what);
}

static void say_report(const pm_crawl_report *r, const pm_crawl_options *o)
{
    fprintf(stderr, "%s page%s fetched", count_text(r->pages).text, plural(r->pages));
    say_count(r->missing, "of them missing or refused");
    say_count(r->unindexable, "left out as noindex");
    say_count(r->forbidden, "forbidden by robots.txt");
    say_count(r->problems, r->problems == 1 ? "problem" : "problems");
    fprintf(stderr, "; %s in %.2f s\n", bytes_text((double)r->bytes).text, r->seconds);
    if (o->cluster)
        say("%s is the first of %u parts; each rank has one", o->archive, o->cluster->size);
    if (r->all_pages > r->pages)
        say("earlier runs had fetched %s; --force starts again",
            count_text(r->all_pages - r->pages).text);
    if (r->met_other_hosts)
        say("links to other hosts were not followed; see --host");
    if (r->met_depth_limit)
        say("links past --depth %u were not followed", o->max_depth);
    if (r->met_time_limit)
        say("--max-time is up");
    if (r->left)
        say("%s left; the same command resumes%s", count_text(r->left).text,
            r->met_page_limit ? ", with a higher --max-pages" : "");
}

static void put_json_report(const pm_crawl_report *r)
{
    printf("{\"pages\":%" PRIu64 ",\"bytes\":%" PRIu64 ",\"missing\":%" PRIu64
           ",\"noindex\":%" PRIu64 ",\"forbidden\":%" PRIu64 ",\"problems\":%" PRIu64
           ",\"left\":%" PRIu64 ",\"all_pages\":%" PRIu64 ",\"archive_bytes\":%" PRIu64
           ",\"seconds\":%.3f}\n",
           r->pages, r->bytes, r->missing, r->unindexable, r->forbidden, r->problems, r->left,
           r->all_pages, r->archive_bytes, r->seconds);
}

/* Every rank names all the parts, and the load finds out which rank has which. */
static int load_parts(load_runner load, const command *self, const char *library,
                      const pm_crawl_options *o)
{
    char *words[PM_RANK_LIMIT + 2] = {"--", (char *)library};
    arguments args = {self, words, 2};
    pm_letters names = {0};
    pm_error err;
    int rc = 0;
    for (unsigned rank = 0; rank < pm_cluster_size(o->cluster); rank++) {
        pm_part_name(&names.of[rank], o->archive, rank);
        words[args.count++] = (char *)pm_buffer_string(&names.of[rank]);
        rc = names.of[rank].failed ? pm_fail_memory(&err) : rc;
    }
    int status = pm_cluster_conclude(o->cluster, rc, &err) < 0 ? report_error(&err) : load(&args);
    pm_letters_free(&names);
    return status;
}

static int crawl(const pm_crawl_options *options, bool as_json)
{
    pm_crawl_report report;
    pm_error err;
    handle_interrupts(on_interrupt);
    int rc = pm_crawl_run(&report, options, &err);
    handle_interrupts(SIG_DFL);
    erase_line();
    if (rc < 0 && rc != PM_ECANCELED)
        return report_error(&err);
    say_report(&report, options);
    if (as_json)
        put_json_report(&report);
    if (rc < 0 || (report.all_pages == 0 && report.problems > 0))
        return STATUS_FAILED;
    return report.problems > 0 ? STATUS_REJECTED : STATUS_DONE;
}

/* Such as 0.5, 90s, 15m or 2h. Exits on anything else. */
static void parse_seconds(double *seconds, const arguments *args, const char *name,
                          const char *text)
{
    if (!text)
        return;
    char *end;
    *seconds = strtod(text, &end);
    bool is_number = end > text && end == text + strspn(text, "0123456789.");
    *seconds *= *end == 'h' ? 3600 : *end == 'm' ? 60 : 1;
    if (!is_number || (*end && (end[1] || !strchr("smh", *end))) || *seconds > 2e6)
        exit(usage_error(args, "%s needs a time such as 0.5, 15m or 2h, up to 555h; not '%s'", name,
                         text));
}

typedef struct {
    pm_crawl_options options;
    text_list hosts;
    const char *library;
    bool as_json;
} request;

/* Returns an exit status. */
static int parse_request(request *r, arguments *args)
{
    pm_crawl_options *o = &r->options;
    const char *times[3] = {0};
    const option options[] = {
        {"-o", OPTION_TEXT, &o->archive, "FILE", "the archive; a crawl into it is resumed"},
        {"--load", OPTION_TEXT, &r->library, "LIB", "then load the archive into this library"},
        {"--force", OPTION_FLAG, &o->afresh, NULL, "start again, and replace the archive"},
        {"--contact", OPTION_TEXT, &o->contact, "TEXT", "your address, for the User-Agent"},
        {"--host", OPTION_LIST, &r->hosts, "NAME", "go there too: example.org, *.example.org or *"},
        {"--depth", OPTION_NUMBER, &o->max_depth, "N", "links from a seed (20)"},
        {"--max-pages", OPTION_NUMBER, &o->max_pages, "N", "in all runs; 0 is no limit (100000)"},
        {"--max-size", OPTION_SIZE, &o->max_size, "SIZE", "cut longer bodies (16M)"},
        {"--max-time", OPTION_TEXT, &times[0], "TIME", "end this run then, such as 15m"},
        {"--timeout", OPTION_TEXT, &times[1], "TIME", "for one request (180s)"},
        {"--delay", OPTION_TEXT, &times[2], "TIME", "between requests to a host (1s)"},
        {"--connections", OPTION_POSITIVE, &o->connections, "N", "to a host at once (1)"},
        {"--retries", OPTION_NUMBER, &o->retries, "N", "after a failure that may pass (2)"},
        {"--no-sitemaps", OPTION_FLAG, &o->ignores_sitemaps, NULL, "follow only links"},
        {"--ignore-robots", OPTION_FLAG, &o->ignores_robots, NULL, "for a site of your own"},
        {"--allow-private", OPTION_FLAG, &o->allows_private, NULL,
         "let hosts that you did not name have private addresses"},
        {"--proxy", OPTION_TEXT, &o->proxy, "URL", "(none, whatever the environment says)"},
        {"--ca-file", OPTION_TEXT, &o->ca_file, "FILE", "trust these certificates"},
        {"--threads", OPTION_POSITIVE, &o->workers, "N", "(one for each CPU, up to 8)"},
        {"--json", OPTION_FLAG, &r->as_json, NULL, "print the report as JSON"},
    };
    parse_arguments(args, options, LENGTH(options));
    parse_seconds(&o->max_seconds, args, "--max-time", times[0]);
    parse_seconds(&o->timeout, args, "--timeout", times[1]);
    parse_seconds(&o->delay, args, "--delay", times[2]);
    if (!o->archive || strcmp(o->archive, "-") == 0)
        return usage_error(args, "name the archive with -o FILE.warc.gz");
    o->seeds = (const char *const *)args->words;
    o->seed_count = args->count;
    o->hosts = r->hosts.items;
    o->host_count = r->hosts.count;
    o->remark = say_remark;
    o->progress = show_progress;
    pm_error err;
    if (pm_cluster_conclude(o->cluster, pm_crawl_validate(o, &err), &err) < 0)
        return usage_error(args, "%s", err.message);
    return STATUS_DONE;
}

int run_crawl_on(pm_cluster *cluster, arguments *args, load_runner load)
{
    signal(SIGPIPE, SIG_IGN);
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        say("libcurl cannot start");
        return STATUS_FAILED;
    }
    request r = {.options = PM_CRAWL_DEFAULTS};
    r.options.cluster = cluster;
    setlocale(LC_CTYPE, "C.UTF-8"); /* curl reads international host names by the locale */
    int status = parse_request(&r, args);
    if (status == STATUS_DONE)
        status = crawl(&r.options, r.as_json);
    setlocale(LC_CTYPE, "C");
    curl_global_cleanup();
    if (!r.library || (status != STATUS_DONE && status != STATUS_REJECTED))
        return status;
    int loaded = load_parts(load, args->command, r.library, &r.options);
    return loaded == STATUS_DONE ? status : loaded;
}
