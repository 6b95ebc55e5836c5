/* The commands of the pressmark program. They see only the API, so in pressmark-mpi every rank runs
 * the same ones. */
#ifndef PM_CLI_CLI_H
#define PM_CLI_CLI_H

#include "library/spread.h"

#include <stdbool.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

enum { STATUS_DONE, STATUS_FAILED, STATUS_USAGE, STATUS_REJECTED };

typedef enum {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_NUMBER,
    OPTION_POSITIVE,
    OPTION_SIZE,
    OPTION_LIST
} option_kind;

typedef struct {
    const char *items[64];
    size_t count;
} text_list;

typedef struct {
    const char *name; /* with its dashes */
    option_kind
        kind; /* the target is a bool, a const char *, an unsigned, a uint64_t or a text_list */
    void *target;
    const char *value; /* what the help calls it */
    const char *help;
} option;

typedef struct command command;

/* What follows a command's name. Parsing leaves the operands here, with the library first. */
typedef struct {
    const command *command;
    char **words;
    size_t count;
} arguments;

struct command {
    const char *name, *operands, *summary;
    size_t fewest_operands, most_operands;
    bool takes_text; /* queries or ids, which may start with a dash */
    int (*run)(arguments *args);
};

/* Exits after --help, and on wrong usage. */
void parse_arguments(arguments *args, const option *options, size_t count);

/* Says what is wrong, and returns STATUS_USAGE. */
__attribute__((format(printf, 2, 3))) int usage_error(const arguments *args, const char *format,
                                                      ...);

static inline const char *const *operands_from(const arguments *args, size_t first)
{
    return (const char *const *)args->words + first;
}

/* The ranks of an MPI job, if there are several; otherwise NULL. */
extern pm_cluster *job_ranks;

int open_library(pm_library **out, const char *path, const pm_open_options *options, pm_error *err);

/* The library that is the first operand; or NULL. */
pm_library *open_for_writing(const arguments *args, pm_error *err);

/* Closes a library, says the error unless the work `is_done`, and returns the exit status. */
int close_after(pm_library *lib, bool is_done, const pm_error *err);

int run_program(int argc, char **argv);

int run_load(arguments *args);
int run_search(arguments *args);
int run_locate(arguments *args);
int run_words(arguments *args);
int run_get(arguments *args);
int run_delete(arguments *args);
int run_info(arguments *args);
int run_check(arguments *args);
int run_extract(arguments *args);
int run_pack(arguments *args);
int run_unpack(arguments *args);
int run_xml(arguments *args);
int run_edit(arguments *args);
int run_class_add(arguments *args);
int run_class_list(arguments *args);
int run_class_move(arguments *args);
int run_class_remove(arguments *args);
int run_class_import(arguments *args);
int run_export(arguments *args);
int run_backup(arguments *args);
int run_rebalance(arguments *args);
int run_optimize(arguments *args);

/* Executes the program of that name beside this one, or else on the PATH. If it cannot, it says so
 * and returns STATUS_FAILED. */
int become_sibling(const char *name, const char *const *words, size_t count);

#endif
