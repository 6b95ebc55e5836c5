#include "cli/cli.h"
#include "cli/crawl.h"
#include "cli/output.h"
#include "cli/serve.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const command commands[] = {
    {"load", "LIB SOURCE...", "Load files, folders or - (standard input), creating LIB if need be",
     2, SIZE_MAX, false, run_load},
    {"search", "LIB [QUERY]", "Search; without a QUERY, read one query a line until quit", 1,
     SIZE_MAX, true, run_search},
    {"locate", "LIB [WORD]",
     "Say where a word stands in each record's text; without a WORD, prompt", 1, SIZE_MAX, true,
     run_locate},
    {"words", "LIB", "List each distinct word of the records' text, with its first place", 1, 1,
     false, run_words},
    {"xml", "LIB [WORD...]", "Find the smallest XML elements that hold all the words", 1, SIZE_MAX,
     true, run_xml},
    SERVE_COMMAND(run_serve),
    {"get", "LIB ID...", "Print records as JSON Lines", 2, SIZE_MAX, true, run_get},
    {"edit", "LIB ID FIELD=VALUE...",
     "Change fields, of one record or --from a file; FIELD= clears", 1, SIZE_MAX, true, run_edit},
    {"delete", "LIB ID...", "Delete records, or the hits of a --query; a reload leaves them out", 1,
     SIZE_MAX, true, run_delete},
    {"class add", "LIB CODE [SOURCE...]", "Add a class, and load sources under it", 2, SIZE_MAX,
     false, run_class_add},
    {"class list", "LIB [CODE]", "Show the tree of classes, with counts", 1, 2, false,
     run_class_list},
    {"class move", "LIB CODE", "Put a class under another --parent", 2, 3, false, run_class_move},
    {"class remove", "LIB CODE", "Remove a class; what it held counts as its parent's", 2, 2, false,
     run_class_remove},
    {"class import", "LIB FILE", "Add the classes of a CSV or JSON file", 2, 2, false,
     run_class_import},
    {"export", "LIB [QUERY]", "Print every record, or every hit, in load order", 1, SIZE_MAX, true,
     run_export},
    {"backup", "LIB DEST", "Copy a library, even while it is written to, and check the copy", 2, 2,
     false, run_backup},
    {"rebalance", "LIB", "Place every record anew, by another strategy or in other partitions", 1,
     1, false, run_rebalance},
    {"optimize", "LIB", "Merge segments, and free the room of deleted records", 1, 1, false,
     run_optimize},
    {"info", "LIB", "Describe a library", 1, 1, false, run_info},
    {"check", "LIB", "Read every byte of a library, and test that it is sound", 1, 1, false,
     run_check},
    {"extract", "FILE...", "Print the main text of web pages; - is standard input", 1, SIZE_MAX,
     false, run_extract},
    CRAWL_COMMAND(run_crawl),
    {"pack", "FILE.seq SOURCE...", "Pack files and folders into one Hadoop SequenceFile", 2,
     SIZE_MAX, false, run_pack},
    {"unpack", "FILE.seq FOLDER", "Restore the files of a SequenceFile", 2, 2, false, run_unpack},
};

static void print_overview(FILE *out)
{
    fputs("usage: pressmark COMMAND LIB ...\n\n", out);
    for (size_t i = 0; i < LENGTH(commands); i++)
        fprintf(out, "  %-14s%s\n", commands[i].name, commands[i].summary);
    fputs("\n'pressmark COMMAND --help' lists a command's options; 'man pressmark' has the rest.\n",
          out);
}

/* Nothing of a change shows before its commit, so stopping here leaves the library sound. */
static void on_bus_error(int signal_number, siginfo_t *fault, void *context)
{
    static const char message[] =
        "\npressmark: a file shrank, or its disk failed, while it was being "
        "read; the library is as it was at its last commit\n";
    (void)signal_number;
    (void)context;
    if (pm_load_absorb_fault(fault->si_addr))
        return;
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(STATUS_FAILED);
}

static void prepare_process(void)
{
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
    signal(SIGXFSZ, SIG_IGN); /* a write past the limit on file size then fails with a message */
    prepare_streams();
    /* A library keeps each of its parts open, and a load two files for each partition. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

/* How many of the words are the command's name, which has one or two; 0 if they are not. */
static size_t match_name(const command *c, char *const *words)
{
    size_t size = strcspn(c->name, " ");
    if (strncmp(words[0], c->name, size) != 0 || words[0][size])
        return 0;
    return !c->name[size] ? 1 : words[1] && strcmp(words[1], c->name + size + 1) == 0 ? 2 : 0;
}

static bool asks_for_help(const char *word)
{
    return word &&
           (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0);
}

/* What uses no library, or holds one open for others, gains nothing from more ranks. */
static int run_command(arguments *args)
{
    int (*run)(arguments *) = args->command->run;
    if (job_ranks &&
        (run == run_serve || run == run_extract || run == run_pack || run == run_unpack))
        return usage_error(args, "%s runs on one host; use pressmark", args->command->name);
    return run(args);
}

int run_program(int argc, char **argv)
{
    prepare_process();
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_USAGE;
    }
    const char *name = argv[1];
    bool is_class = strcmp(name, "class") == 0;
    if (asks_for_help(name) || (is_class && asks_for_help(argv[2]))) {
        print_overview(stdout);
        return finish_output(STATUS_DONE);
    }
    if (strcmp(name, "--version") == 0) {
        printf("pressmark %s\n", pm_version());
        return finish_output(STATUS_DONE);
    }
    for (size_t i = 0; i < LENGTH(commands); i++) {
        size_t taken = 1 + match_name(&commands[i], argv + 1);
        if (taken > 1)
            return finish_output(
                run_command(&(arguments){&commands[i], argv + taken, (size_t)argc - taken}));
    }
    if (is_class)
        say("after 'class' comes add, list, move, remove or import");
    else
        say("unknown command '%s'", name);
    print_overview(stderr);
    return STATUS_USAGE;
}
