#include "samples.h"

#include "archive/warc.h"
#include "base/file.h"
#include "crawl/journal.h"
#include "crawl/schedule.h"
#include "crawl/warc_writer.h"

#include <math.h>

enum { STEPS = 4 };

/* Lists links by their keys, with "+" for those that are finished. */
static int list_link(void *listing, const pm_link *link, pm_place place, bool is_finished,
                     pm_error *err)
{
    (void)place, (void)err;
    pm_buffer_printf(listing, "%d%s", (int)link->key, is_finished ? "+" : "");
    return 0;
}

typedef struct {
    const char *path;
    char log_path[320];
    pm_buffer archive, log;
    size_t log_ends[STEPS];
} saved_crawl;

/* Step N writes "rN", finishes link N, and queues link N + 1. Only the first is synced, and the
 * files are saved as a killed process leaves them. */
static void save_crawl(saved_crawl *saved)
{
    pm_journal *journal;
    pm_error err;
    pm_buffer links = {0};
    saved->path = scratch_path();
    snprintf(saved->log_path, sizeof saved->log_path, "%s.frontier", saved->path);
    REQUIRE_OK(pm_journal_open(&journal, saved->path, (pm_part){0}, false, NULL, NULL, &err));
    for (unsigned n = 0; n < STEPS; n++) {
        char records[] = {'r', (char)('0' + n)};
        links.size = 0;
        pm_write_link(&links, &(pm_link){.key = n + 1, .depth = n, .url = BYTES("http://a/")});
        pm_step step = {pm_slice_at(records, 2), n, n > 0, pm_buffer_slice(&links)};
        uint64_t offset;
        REQUIRE_OK(pm_journal_append(&offset, journal, &step, &err));
        pm_link link;
        REQUIRE_OK(
            pm_journal_read(&link, &links, journal, (pm_place){offset, links.size, 0}, &err));
        CU_ASSERT(link.key == n + 1 && link.depth == n);
        if (n == 0)
            REQUIRE_OK(pm_journal_sync(journal, &err));
        read_file(&saved->log, saved->log_path);
        saved->log_ends[n] = saved->log.size;
    }
    read_file(&saved->archive, saved->path);
    REQUIRE_OK(pm_journal_close(journal, &err));
    pm_buffer_free(&links);
}

/* Expects the links and then the archive, or "refused" and the archive untouched. */
static void expect_resumed(const saved_crawl *saved, pm_slice archive, pm_slice log,
                           const char *expected)
{
    write_file(saved->path, archive);
    write_file(saved->log_path, log);
    pm_buffer listing = {0};
    pm_buffer left = {0};
    pm_journal *journal;
    if (pm_journal_open(&journal, saved->path, (pm_part){0}, false, list_link, &listing, NULL) < 0)
        pm_buffer_assign(&listing, BYTES("refused"));
    CU_ASSERT(pm_journal_close(journal, NULL) == 0);
    read_file(&left, saved->path);
    pm_buffer_printf(&listing, " %s", pm_buffer_string(&left));
    EXPECT_TEXT(pm_buffer_string(&listing), expected);
    PM_FREE_BUFFERS(&listing, &left);
}

static void a_crash_keeps_just_the_whole_steps(void)
{
    static const char *const outcomes[] = {"1 r0", "1+2 r0r1", "1+2+3 r0r1r2", "1+2+3+4 r0r1r2r3"};
    saved_crawl saved = {0};
    save_crawl(&saved);
    for (int turn = 0; turn < 40; turn++) {
        size_t archive_size = 2 + random_below(saved.archive.size - 1);
        size_t log_size = saved.log_ends[0] + random_below(saved.log.size - saved.log_ends[0] + 1);
        size_t last = archive_size / 2 - 1;
        while (saved.log_ends[last] > log_size)
            last--;
        expect_resumed(&saved, pm_slice_at(saved.archive.data, archive_size),
                       pm_slice_at(saved.log.data, log_size), outcomes[last]);
    }
    pm_slice log = pm_buffer_slice(&saved.log);
    expect_resumed(&saved, BYTES("r0r1r2r3torn"), log, outcomes[3]);
    expect_resumed(&saved, BYTES("r0r1\0\0r3"), log, outcomes[1]);
    PM_FREE_BUFFERS(&saved.archive, &saved.log);
}

static void an_archive_that_is_not_the_logs_is_left_alone(void)
{
    saved_crawl saved = {0};
    save_crawl(&saved);
    expect_resumed(&saved, BYTES("another file"), pm_buffer_slice(&saved.log),
                   "refused another file");
    expect_resumed(&saved, BYTES("r0"), BYTES("not a log"), "refused r0");
    save_crawl(&saved);
    read_file(&saved.log, saved.log_path);
    pm_slice closed = pm_buffer_slice(&saved.log);
    expect_resumed(&saved, BYTES("r0r1r2r3"), closed, "1+2+3+4 r0r1r2r3");
    expect_resumed(&saved, BYTES("r0r1r2r3more"), closed, "refused r0r1r2r3more");
    expect_resumed(&saved, BYTES("r0r1r2"), closed, "refused r0r1r2");
    for (size_t at = 0; at < saved.log_ends[STEPS - 1]; at++) {
        saved.log.data[at] ^= 4;
        expect_resumed(&saved, BYTES("r0r1r2r3"), closed, "refused r0r1r2r3");
        saved.log.data[at] ^= 4;
    }
    PM_FREE_BUFFERS(&saved.archive, &saved.log);
}

enum { HOSTS = 7, PORTS = 3, LINKS = 600, CONNECTIONS = 2 };

/* A link's offset is its serial number, times the number of sites, plus its site's. */
static void fill_queues(pm_schedule *schedule)
{
    pm_error err;
    for (uint64_t serial = 1; serial <= LINKS; serial++) {
        unsigned site = random_below((size_t)HOSTS * PORTS);
        char text[32];
        snprintf(text, sizeof text, "http://h%u:%u/", site % HOSTS, 1 + site / HOSTS);
        pm_url url = pm_url_split(pm_slice_of(text));
        pm_place place = {.offset = serial * HOSTS * PORTS + site};
        REQUIRE_OK(pm_schedule_add(schedule, pm_schedule_site(schedule, &url), place, false, &err));
    }
}

/* Plays a crawl on a clock of its own, with replies that take random times. */
static void hosts_get_their_delay_and_every_link_its_turn(void)
{
    pm_schedule schedule = {.delay = 1, .connections = CONNECTIONS};
    fill_queues(&schedule);
    struct {
        pm_host *host;
        double ends[CONNECTIONS], not_before;
    } hosts[HOSTS] = {0};
    uint64_t last[HOSTS * PORTS] = {0};
    size_t begun = 0;
    double wake = 1;
    while (isfinite(wake)) {
        double now = wake;
        wake = INFINITY;
        for (size_t i = 0; i < (size_t)HOSTS * CONNECTIONS; i++) {
            double *end = &hosts[i % HOSTS].ends[i / HOSTS];
            if (*end == now) {
                double pause = random_below(3);
                pm_host_end_request(&schedule, hosts[i % HOSTS].host, now, pause);
                hosts[i % HOSTS].not_before = now + PM_MAX(pause, 1);
            }
            wake = *end > now ? PM_MIN(wake, *end) : wake;
        }
        for (pm_site *site; (site = pm_schedule_next(&schedule, now, &wake)); begun++) {
            uint64_t offset = pm_site_take(site).offset;
            size_t h = offset % HOSTS;
            double *end = &hosts[h].ends[hosts[h].ends[0] > now];
            REQUIRE(*end <= now && now >= hosts[h].not_before);
            REQUIRE(offset > last[offset % PM_LENGTH(last)]);
            last[offset % PM_LENGTH(last)] = offset;
            hosts[h].host = site->host;
            hosts[h].not_before = now + 1;
            *end = now + 1 + random_below(6);
            wake = PM_MIN(wake, *end);
            pm_host_begin_request(site->host, now);
            pm_schedule_offer(&schedule, site);
        }
    }
    CU_ASSERT(begun == LINKS);
    pm_schedule_free(&schedule);
}

static void a_capture_reads_back(void)
{
    pm_buffer noise = {0}; /* which grows when it is compressed */
    append_random(&noise, 300000);
    pm_capture capture = {.url = BYTES("http://a/"),
                          .began = {1000000000, 1500},
                          .truncation = "length",
                          .request = pm_buffer_slice(&noise),
                          .message = BYTES("HTTP/1.1 200 OK\r\n\r\nhi")};
    pm_warc_writer writer = pm_warc_writer_for("a.warc.gz");
    pm_slice file;
    pm_error err;
    REQUIRE_OK(pm_warc_write_capture(&file, &writer, &capture, &err));
    CU_ASSERT(pm_warc_layout_of(file) == PM_WARC_MEMBERS);
    pm_warc_reader reader = {0};
    pm_warc_record record;
    pm_warc_start(&reader, file, 0, file.size);
    REQUIRE(pm_warc_next(&record, &reader, &err) == 1);
    CU_ASSERT(record.holds_http && record.is_truncated && record.time == 1000000000000001);
    CU_ASSERT(pm_slice_equal(record.block, capture.message));
    CU_ASSERT(pm_slice_equal(pm_header_value(record.fields, "WARC-Payload-Digest"),
                             BYTES("sha1:YIVV7ELYGQTASQUNN5I3FRNPJQF542SC")));
    REQUIRE(pm_warc_next(&record, &reader, &err) == 1);
    CU_ASSERT(record.offset > 0 && pm_slice_equal(record.block, capture.request));
    pm_warc_reader_free(&reader);
    pm_warc_writer_free(&writer);
    pm_buffer_free(&noise);
}

CU_TestInfo frontier_tests[] = {
    TEST(a_crash_keeps_just_the_whole_steps),
    TEST(an_archive_that_is_not_the_logs_is_left_alone),
    TEST(hosts_get_their_delay_and_every_link_its_turn),
    TEST(a_capture_reads_back),
    CU_TEST_INFO_NULL,
};
