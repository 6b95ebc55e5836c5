/* The fuzzers. A target takes any padded bytes, and aborts if a contract is broken. */
#ifndef PM_TESTS_FUZZ_H
#define PM_TESTS_FUZZ_H

#include "base/buffer.h"
#include "input/json.h"
#include "pressmark.h"

#define REQUIRE(condition) ((condition) ? (void)0 : broken(__FILE__, __LINE__, #condition))
_Noreturn void broken(const char *file, unsigned line, const char *condition);

/* libFuzzer's names. PRESSMARK_FUZZ_TARGET says which target they run. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* `kinds` is the target's own: the extensions among which its first byte chooses. */
typedef void fuzz_fn(pm_slice input, const char *const *kinds);
fuzz_fn fuzz_file, fuzz_package, fuzz_edits, fuzz_classes, fuzz_query, fuzz_stored, fuzz_text,
    fuzz_crawl;

/* Takes a byte off the input; 0 at its end. */
static inline uint8_t take_choice(pm_slice *input)
{
    uint8_t choice = input->size ? *input->data : 0;
    *input = pm_slice_from(*input, input->size > 0);
    return choice;
}

static inline bool is_utf8(pm_slice text)
{
    return pm_is_utf8((const char *)text.data, text.size);
}

/* The sample library in the working folder, which seeds.py has made. It is opened once. */
pm_library *sample_library(void);

/* Searches, and fetches all that the hits offer. `choice` picks the options. Both return the first
 * failure. */
int try_search(pm_library *lib, const char *query, uint8_t choice);
int try_xml_search(pm_library *lib, const char *query, uint8_t choice);

/* A pm_write_fn that reads every byte, so that the sanitizers see a bad one. */
int discard(const char *bytes, size_t size, void *context);

#endif
