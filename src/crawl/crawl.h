/* A crawl: from seeds to a WARC file. doc/crawling.md has the rules. */
#ifndef PM_CRAWL_CRAWL_H
#define PM_CRAWL_CRAWL_H

#include "team/cluster.h"

enum { PM_CONNECTION_LIMIT = 256, PM_WORKER_LIMIT = 256 };

/* The largest body, whose record `load` can still read. */
#define PM_BODY_LIMIT ((size_t)1000 << 20)

/* These count one run, unless they say otherwise. */
typedef struct {
    uint64_t pages;       /* responses that settled their URL, redirects and 404s included */
    uint64_t bytes;       /* received for them */
    uint64_t missing;     /* of those, the ones with a status of 400 and above */
    uint64_t unindexable; /* of those, the ones left out because they asked to be */
    uint64_t forbidden;   /* by robots.txt */
    uint64_t problems;    /* each of which had a remark */
    uint64_t left;        /* URLs that another run would try */
    bool met_other_hosts, met_depth_limit, met_page_limit, met_time_limit;
    uint64_t all_pages, archive_bytes; /* of all runs */
    double seconds;
} pm_crawl_report;

/* Counts and times of 0 mean no limit, except where a comment says otherwise. */
typedef struct {
    pm_cluster *cluster; /* or NULL */
    const char *archive; /* its records are gzipped if the name ends with ".gz" */
    const char *const *seeds, *const *hosts;
    size_t seed_count, host_count;
    const char *contact, *proxy, *ca_file; /* each may be NULL */
    unsigned workers;                      /* 0: by the number of CPUs */
    unsigned connections;                  /* to a host; at least 1 */
    unsigned retries;                      /* 0: none */
    unsigned max_depth;                    /* 0: the seeds alone */
    unsigned max_pages;
    uint64_t max_size; /* of a body; at least 1 */
    double delay, timeout, max_seconds;
    bool afresh, allows_private, ignores_robots, ignores_sitemaps;

    /* Calls come on rank 0, on any thread, one at a time. */
    void (*remark)(const char *url, const char *text, void *context);
    /* Runs on the calling thread several times a second. A result other than 0 ends the crawl. */
    int (*progress)(const pm_crawl_report *so_far, void *context);
    void *context;
} pm_crawl_options;

/* Polite and bounded. */
#define PM_CRAWL_DEFAULTS                                                                          \
    {                                                                                              \
        .connections = 1, .retries = 2, .max_depth = 20, .max_pages = 100000,                      \
        .max_size = 16 << 20, .delay = 1, .timeout = 180                                           \
    }

/* Fails as pm_crawl_run() would for a seed or an option that cannot be used. */
int pm_crawl_validate(const pm_crawl_options *options, pm_error *err);

/* Call curl_global_init() first. A page that cannot be had does not fail the crawl: see the report,
 * which is filled in after PM_ECANCELED too. Whatever the result, the same call resumes.
 *
 * The ranks of a cluster all call it, with the same options. Limits, report and result are the
 * job's. */
int pm_crawl_run(pm_crawl_report *report, const pm_crawl_options *options, pm_error *err);

#endif
