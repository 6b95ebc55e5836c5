/* What the unit tests share. Every random test replays from the seed that the run prints:
 * PRESSMARK_SEED=N make check. */
#ifndef PM_TESTS_HARNESS_H
#define PM_TESTS_HARNESS_H

#include "base/buffer.h"
#include "pressmark.h"

#include <CUnit/Basic.h>
#include <stdio.h>
#include <stdlib.h>

#define TEST(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }

/* Ends the test if the condition is false. Unlike CUnit's, analysers can see that it does. */
#define REQUIRE(condition) ((condition) ? pass_test() : fail_test(__FILE__, __LINE__, #condition))

/* For a call that takes a pm_error named err. */
#define REQUIRE_OK(call) ((call) >= 0 ? pass_test() : fail_test(__FILE__, __LINE__, err.message))

void pass_test(void);
_Noreturn void fail_test(const char *file, unsigned line, const char *what);

uint64_t random_bits(void);
uint32_t random_below(size_t limit);

/* A path in the run's own folder, at which there is nothing yet. It lasts until the test ends. */
const char *scratch_path(void);
void write_file(const char *path, pm_slice contents);

/* Fails the test, and shows both, if they differ. */
#define EXPECT_TEXT(actual, expected) expect_text(actual, expected, __FILE__, __LINE__)
void expect_text(const char *actual, const char *expected, const char *file, unsigned line);

pm_library *create_library(const char *path, const char *language, unsigned partitions);
int add_text(pm_library *lib, const char *id, const char *text, const pm_load_options *options);
uint64_t count_of(pm_library *lib, const char *query); /* UINT64_MAX if it fails */
void require_sound(pm_library *lib);

extern CU_TestInfo base_tests[], text_tests[], input_tests[], readers_tests[], team_tests[],
    postings_tests[], api_tests[], id_rule_tests[], search_tests[], query_tests[], value_tests[],
    markup_tests[], extraction_tests[], sequence_tests[], http_tests[], warc_tests[], xml_tests[],
    placement_tests[], robots_tests[], url_tests[], frontier_tests[], pinning_tests[];

#endif
