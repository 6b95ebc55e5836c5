/* --queries. Each answer is written into memory by the thread that found it, and printed as soon as
 * those before it have been. */
#include "cli/answers.h"
#include "cli/cli.h"
#include "cli/lines.h"
#include "cli/output.h"

#include <errno.h>
#include <pthread.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_SIZE = 4096 };

typedef struct {
    char *text;
    size_t size;
} memory_file;

typedef struct {
    char *id; /* and after it, the query */
    size_t line;
    bool is_ready;
    memory_file results, messages;
} answer;

typedef struct {
    const searcher *searcher;
    line_reader lines;
    size_t count;
    const char *queries[BATCH_SIZE];
    answer answers[BATCH_SIZE];
    pthread_mutex_t mutex; /* for the rest, for `is_ready`, and for printing */
    size_t printed;
    int status;
    pm_error error;
} batch;

static FILE *open_memory(memory_file *file)
{
    FILE *stream = open_memstream(&file->text, &file->size);
    if (stream)
        __fsetlocking(stream, FSETLOCKING_BYCALLER);
    return stream;
}

static bool close_memory(FILE *stream)
{
    bool is_whole = stream && !ferror(stream);
    return (!stream || fclose(stream) == 0) && is_whole;
}

static void print_memory(FILE *out, memory_file *file)
{
    if (file->size > 0)
        fwrite(file->text, 1, file->size, out);
    free(file->text);
    *file = (memory_file){0};
}

static void print_ready(batch *b)
{
    for (; b->printed < b->count && b->answers[b->printed].is_ready; b->printed++) {
        print_memory(stderr, &b->answers[b->printed].messages);
        print_memory(stdout, &b->answers[b->printed].results);
    }
}

static int take_answer(size_t index, const pm_hits *hits, const pm_error *refusal, void *context)
{
    batch *b = context;
    answer *a = &b->answers[index];
    pm_error err = {PM_ENOMEM, "out of memory"};
    FILE *results = open_memory(&a->results);
    FILE *messages = open_memory(&a->messages);
    bool failed = !results || !messages;
    if (!failed && refusal)
        say_to(messages, "%s: line %zu: %s", b->lines.name, a->line, refusal->message);
    else if (!failed)
        failed = put_answer(results, messages, b->searcher, a->id, hits, &err) < 0;
    failed |= !close_memory(results);
    failed |= !close_memory(messages);

    pthread_mutex_lock(&b->mutex);
    a->is_ready = !failed;
    if (failed)
        b->error = err;
    if (refusal)
        b->status = STATUS_REJECTED;
    if (!job_ranks)
        print_ready(b);
    failed |= ferror(stdout);
    pthread_mutex_unlock(&b->mutex);
    return failed;
}

static bool add_query(batch *b, const char *line, size_t number)
{
    char *id = strdup(line);
    if (!id) {
        b->error = (pm_error){PM_ENOMEM, "out of memory"};
        return false;
    }
    size_t id_size = strcspn(line, "\t");
    id[id_size] = '\0';
    b->queries[b->count] = id + id_size + 1;
    b->answers[b->count++] = (answer){id, .line = number};
    return true;
}

/* Returns false at the end of the lines. */
static bool fill(batch *b)
{
    while (b->count < BATCH_SIZE) {
        const char *line = read_line(&b->lines);
        if (!line)
            return false;
        size_t id_size = strcspn(line, "\t");
        if (id_size == 0 || !line[id_size]) {
            say("%s: line %zu: expected an id, a tab and a query", b->lines.name, b->lines.number);
            b->status = STATUS_REJECTED;
            continue;
        }
        if (!add_query(b, line, b->lines.number))
            return false;
    }
    return true;
}

/* Gives every rank the queries that rank 0 has read, and tells it whether there are more. */
static int share_queries(batch *b, bool *more, pm_error *err)
{
    pm_buffer all = {0};
    if (pm_cluster_leads(job_ranks))
        pm_write_varint(&all, *more);
    for (size_t i = 0; i < b->count; i++) {
        pm_write_varint(&all, b->answers[i].line);
        pm_buffer_printf(&all, "%s\t%s", b->answers[i].id, b->queries[i]);
        PM_PUSH(char, &all, '\0');
    }
    int rc = pm_cluster_share(&all, job_ranks, err);
    pm_reader in = pm_reader_of(pm_buffer_slice(&all));
    *more = pm_read_varint(&in);
    while (rc == 0 && !pm_cluster_leads(job_ranks) && pm_reader_more(&in)) {
        size_t number = pm_read_varint(&in);
        const char *line = (const char *)pm_read_bytes(&in, strlen((const char *)in.at) + 1).data;
        rc = add_query(b, line, number) ? 0 : pm_fail_memory(err);
    }
    pm_buffer_free(&all);
    return pm_cluster_conclude(job_ranks, rc, err);
}

/* The ranks have taken the answers in turn. */
static int print_answers_of_ranks(batch *b, pm_error *err)
{
    pm_letters letters = {0};
    pm_write_varint(letters.of, b->status == STATUS_REJECTED);
    for (const answer *a = b->answers; a < b->answers + b->count; a++) {
        if (a->is_ready) {
            pm_write_sized(letters.of, pm_slice_at(a->messages.text, a->messages.size));
            pm_write_sized(letters.of, pm_slice_at(a->results.text, a->results.size));
        }
    }
    int rc = pm_cluster_exchange(&letters, job_ranks, err);
    pm_reader readers[PM_RANK_LIMIT] = {0};
    for (unsigned rank = 0; rank < job_ranks->size; rank++) {
        readers[rank] = pm_letter(&letters, rank);
        b->status = rc == 0 && pm_read_varint(&readers[rank]) ? STATUS_REJECTED : b->status;
    }
    for (size_t i = 0, rank = 0; rc == 0 && pm_cluster_leads(job_ranks) && i < b->count; i++) {
        pm_slice messages = pm_read_sized(&readers[rank]);
        pm_slice results = pm_read_sized(&readers[rank]);
        fwrite(messages.data, 1, messages.size, stderr);
        fwrite(results.data, 1, results.size, stdout);
        rank = rank + 1 < job_ranks->size ? rank + 1 : 0;
    }
    pm_letters_free(&letters);
    return rc;
}

static int answer_batch(batch *b, bool *more, pm_error *err)
{
    const searcher *s = b->searcher;
    b->count = b->printed = 0;
    *more = pm_cluster_leads(job_ranks) && fill(b);
    int rc = job_ranks ? share_queries(b, more, err) : 0;
    if (rc == 0)
        rc = pm_search_batch(s->lib, b->queries, b->count, &s->options, take_answer, b, err);
    return rc == 0 && job_ranks ? print_answers_of_ranks(b, err) : rc;
}

static int answer_batches(batch *b)
{
    int rc = 0;
    for (bool more = true; more && rc == 0;) {
        pm_error err;
        rc = answer_batch(b, &more, &err);
        if (rc < 0 && (rc != PM_ECANCELED || (job_ranks && !b->error.code)))
            b->error = err;
        for (answer *a = b->answers; a < b->answers + b->count; a++) {
            free(a->id);
            free(a->results.text);
            free(a->messages.text);
        }
    }
    if (b->error.code)
        return report_error(&b->error);
    return b->lines.failed ? STATUS_FAILED : b->status;
}

int answer_file(const searcher *s, const char *path)
{
    static batch b = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    bool is_stdin = strcmp(path, "-") == 0 || !pm_cluster_leads(job_ranks);
    b.searcher = s;
    b.lines =
        (line_reader){is_stdin ? stdin : fopen(path, "re"), .name = is_stdin ? "stdin" : path};
    if (!b.lines.in) {
        say("%s: cannot open: %s", path, strerror(errno));
        return STATUS_FAILED;
    }
    int status = answer_batches(&b);
    free(b.lines.buffer);
    fclose(b.lines.in);
    return status;
}
