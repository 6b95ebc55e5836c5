/* The table of targets, behind libFuzzer's entry points. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    fuzz_fn *run;
    const char *kinds[8];
} target;

static const target targets[] = {
    {"tables", fuzz_file, {"jsonl", "json", "csv", "tsv"}},
    {"marc", fuzz_file, {"mrc", "mrk"}},
    {"citations", fuzz_file, {"bib", "ris", "nbib", "enw", "ciw"}},
    {"pages", fuzz_file, {"html", "xhtml", "trec", "md", "txt", "pdf"}},
    {"xml", fuzz_file, {"xml"}},
    {"packages", fuzz_package, {"epub", "docx", "odt"}},
    {"archives", fuzz_file, {"warc", "seq", "gz", "zip", "tar"}},
    {"edits", fuzz_edits, {"csv", "jsonl"}},
    {"classes", fuzz_classes, {NULL}},
    {"query", fuzz_query, {NULL}},
    {"text", fuzz_text, {NULL}},
    {"crawl", fuzz_crawl, {NULL}},
    {"stored", fuzz_stored, {NULL}},
};

static const target *chosen;

void broken(const char *file, unsigned line, const char *condition)
{
    fprintf(stderr, "%s:%u: broken contract: %s\n", file, line, condition);
    abort();
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is libFuzzer's */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    const char *name = getenv("PRESSMARK_FUZZ_TARGET");
    for (size_t i = 0; name && i < PM_LENGTH(targets); i++)
        chosen = strcmp(name, targets[i].name) == 0 ? &targets[i] : chosen;
    REQUIRE(chosen);
    return 0;
}

/* The copy has just its padding, which is not zeros, so that reading too far shows. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *padded = malloc(size + PM_PADDING);
    REQUIRE(padded);
    memcpy(padded, data, size);
    memset(padded + size, 'x', PM_PADDING);
    chosen->run(pm_slice_at(padded, size), chosen->kinds);
    free(padded);
    return 0;
}
