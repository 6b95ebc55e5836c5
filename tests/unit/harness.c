/* Runs every suite, or those that are named as arguments. */
#include "harness.h"

#include "base/hash.h"

#include <ftw.h>
#include <inttypes.h>

static uint64_t seed = 1, draws;
static char folder[256];
static char paths[256][300];
static unsigned path_count;

void pass_test(void)
{
    CU_PASS(required);
}

void fail_test(const char *file, unsigned line, const char *what)
{
    CU_assertImplementation(CU_FALSE, line, what, file, "", CU_TRUE);
    abort();
}

uint64_t random_bits(void)
{
    draws++;
    return pm_hash_wide(pm_slice_at(&draws, sizeof draws), seed).low;
}

uint32_t random_below(size_t limit)
{
    return (uint32_t)(random_bits() % limit);
}

const char *scratch_path(void)
{
    char *path = paths[path_count % PM_LENGTH(paths)];
    snprintf(path, sizeof paths[0], "%s/%u", folder, path_count++);
    return path;
}

void write_file(const char *path, pm_slice contents)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    bool written = fwrite(contents.data, 1, contents.size, file) == contents.size;
    REQUIRE(fclose(file) == 0 && written);
}

void expect_text(const char *actual, const char *expected, const char *file, unsigned line)
{
    char message[2048];
    snprintf(message, sizeof message, "got '%s', expected '%s'", actual ? actual : "NULL",
             expected);
    CU_assertImplementation(actual && strcmp(actual, expected) == 0, line, message, file, "",
                            CU_FALSE);
}

pm_library *create_library(const char *path, const char *language, unsigned partitions)
{
    pm_open_options options = PM_OPEN_OPTIONS_INIT;
    options.flags = PM_OPEN_CREATE;
    options.language = language;
    options.partitions = partitions;
    pm_library *lib;
    pm_error err;
    REQUIRE_OK(pm_library_open(&lib, path, &options, &err));
    return lib;
}

static void print_problem(const char *problem, void *context)
{
    (void)context;
    printf("\n%s\n", problem);
}

int add_text(pm_library *lib, const char *id, const char *text, const pm_load_options *options)
{
    const pm_value value = {.name = "text", .text = text};
    return pm_add(NULL, lib, &(pm_record){id, &value, 1}, 1, options, NULL);
}

uint64_t count_of(pm_library *lib, const char *query)
{
    uint64_t count;
    return pm_count(&count, lib, query, NULL, NULL) == 0 ? count : UINT64_MAX;
}

void require_sound(pm_library *lib)
{
    pm_error err;
    REQUIRE_OK(pm_library_check(lib, print_problem, NULL, &err));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

/* A test draws the same numbers whichever others run. */
static void begin_test(void)
{
    draws = 0;
}

int main(int argc, char **argv)
{
    const char *given = getenv("PRESSMARK_SEED");
    seed = given ? strtoull(given, NULL, 10) : seed;
    printf("PRESSMARK_SEED=%" PRIu64 "\n", seed);
    snprintf(folder, sizeof folder, "%s/pressmark-unit-XXXXXX",
             getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
#define SUITE(name) {#name, NULL, NULL, begin_test, NULL, name##_tests}
    CU_SuiteInfo suites[] = {SUITE(base),     SUITE(text),       SUITE(input),      SUITE(readers),
                             SUITE(team),     SUITE(placement),  SUITE(postings),   SUITE(api),
                             SUITE(id_rule),  SUITE(search),     SUITE(query),      SUITE(value),
                             SUITE(markup),   SUITE(extraction), SUITE(sequence),   SUITE(http),
                             SUITE(warc),     SUITE(xml),        SUITE(robots),     SUITE(url),
                             SUITE(frontier), SUITE(pinning),    CU_SUITE_INFO_NULL};
    if (!mkdtemp(folder) || CU_initialize_registry() != CUE_SUCCESS ||
        CU_register_suites(suites) != CUE_SUCCESS)
        return 1;
    CU_basic_set_mode(CU_BRM_VERBOSE);
    bool passed =
        argc > 1 || (CU_basic_run_tests() == CUE_SUCCESS && CU_get_number_of_failures() == 0);
    for (int i = 1; i < argc; i++)
        passed &= CU_basic_run_suite(CU_get_suite(argv[i])) == CUE_SUCCESS &&
                  CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return !passed;
}
