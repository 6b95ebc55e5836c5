#include "crawl/state.h"

#include <stdarg.h>
#include <stdio.h>

void pm_crawl_report_add(pm_crawl_report *sum, const pm_crawl_report *added)
{
    sum->pages += added->pages;
    sum->bytes += added->bytes;
    sum->missing += added->missing;
    sum->unindexable += added->unindexable;
    sum->forbidden += added->forbidden;
    sum->problems += added->problems;
    sum->left += added->left;
    sum->met_other_hosts |= added->met_other_hosts;
    sum->met_depth_limit |= added->met_depth_limit;
    sum->met_page_limit |= added->met_page_limit;
    sum->met_time_limit |= added->met_time_limit;
    sum->all_pages += added->all_pages;
    sum->archive_bytes += added->archive_bytes;
}

void pm_crawl_count(pm_crawl *crawl, pm_crawl_report added)
{
    pthread_mutex_lock(&crawl->mutex);
    pm_crawl_report_add(&crawl->report, &added);
    pthread_mutex_unlock(&crawl->mutex);
}

/* The mutex is held. Remarks are kept as pairs of sized strings, each with its NUL. */
static void tell(pm_crawl *crawl, const char *url, const char *text)
{
    const pm_crawl_options *o = crawl->options;
    if (!pm_cluster_leads(o->cluster)) {
        pm_write_sized(&crawl->remarks, pm_slice_at(url, strlen(url) + 1));
        pm_write_sized(&crawl->remarks, pm_slice_at(text, strlen(text) + 1));
    } else if (o->remark) {
        o->remark(url, text, o->context);
    }
}

void pm_crawl_remark(pm_crawl *crawl, bool is_problem, pm_slice url, const char *format, ...)
{
    char address[PM_URL_LIMIT + 1];
    char text[PM_URL_LIMIT + 256];
    snprintf(address, sizeof address, "%.*s", PM_SLICE_ARGS(url));
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    pthread_mutex_lock(&crawl->mutex);
    crawl->report.problems += is_problem;
    tell(crawl, address, text);
    pthread_mutex_unlock(&crawl->mutex);
}

void pm_crawl_repeat_remarks(pm_crawl *crawl, pm_slice remarks)
{
    pthread_mutex_lock(&crawl->mutex);
    for (pm_reader in = pm_reader_of(remarks); pm_reader_more(&in);) {
        const char *url = (const char *)pm_read_sized(&in).data;
        tell(crawl, url, (const char *)pm_read_sized(&in).data);
    }
    pthread_mutex_unlock(&crawl->mutex);
}

bool pm_crawl_is_spent(const pm_crawl *crawl)
{
    return !crawl->may_get_budget && crawl->budget == 0;
}

bool pm_crawl_awaits_budget(pm_crawl *crawl)
{
    if (!crawl->may_get_budget || crawl->budget > 0)
        return false;
    crawl->is_starved = true;
    return true;
}

/* `begun` rises before the budget falls, so the two are never seen as 0 with a page on its way. */
bool pm_crawl_begin(pm_crawl *crawl, bool is_page)
{
    crawl->begun++;
    uint64_t budget = crawl->budget;
    while (is_page && budget > 0 &&
           !atomic_compare_exchange_weak(&crawl->budget, &budget, budget - 1))
        continue;
    if (!is_page || budget > 0)
        return true;
    crawl->begun--;
    pm_crawl_end_if_done(crawl);
    return false;
}

void pm_crawl_release(pm_crawl *crawl, bool was_begun)
{
    crawl->open--;
    crawl->begun -= was_begun;
    pm_crawl_end_if_done(crawl);
}

void pm_crawl_leave(pm_crawl *crawl, bool was_begun)
{
    pm_crawl_count(crawl, (pm_crawl_report){.left = 1});
    pm_crawl_release(crawl, was_begun);
}

void pm_crawl_end_if_done(pm_crawl *crawl)
{
    if (crawl->options->cluster)
        return;
    if (crawl->open == 0 || (crawl->budget == 0 && crawl->begun == 0))
        pm_crawl_end(crawl, NULL);
}

void pm_crawl_end(pm_crawl *crawl, const pm_error *failure)
{
    pthread_mutex_lock(&crawl->mutex);
    if (failure && crawl->failure.code == 0)
        crawl->failure = *failure;
    crawl->is_over = true;
    pthread_cond_signal(&crawl->ended);
    pthread_mutex_unlock(&crawl->mutex);
}
