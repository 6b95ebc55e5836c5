/* usage: damage LIB SOURCE COUNT [FIRST]
 *
 * Each trial damages one file in a copy of LIB, checks it, asks it every question, and perhaps
 * changes it and asks again. Half the copies are as a killed writer left them, with commits in the
 * log. SOURCE is one of the library's, which has been touched since it was loaded.
 *
 * RocksDB's threads do not survive a fork, so the first process never opens a library. */
#include "injury.h"
#include "questions.h"
#include "trial.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define COPY "copy"
enum { PATIENCE_SECONDS = 120 };

typedef enum { CLOSED, ABANDONED, STATES } library_state;
typedef enum { NO_CHANGE, RELOAD, OPTIMIZE, CHANGES } change;
typedef enum { HARMLESS, REPORTED, FAULT, OUTCOMES } outcome;

typedef struct {
    library_state state;
    change change;
    const char *source;
    injury harm;
} trial;

static int open_copy(pm_library **lib, unsigned flags, pm_error *err)
{
    return pm_library_open(lib, COPY,
                           &(pm_open_options){sizeof(pm_open_options), 1, .flags = flags}, err);
}

static int make_change(const trial *t, pm_error *err)
{
    pm_library *lib;
    int rc = open_copy(&lib, t->change == RELOAD ? PM_OPEN_CREATE : PM_OPEN_WRITE, err);
    if (rc == 0)
        rc = t->change == RELOAD ? pm_load(NULL, lib, &t->source, 1, NULL, err)
                                 : pm_optimize(lib, err);
    pm_library_close(lib);
    return rc;
}

static int commit_and_die(const void *context)
{
    (void)context;
    pm_error err;
    pm_library *lib = open_or_give_up(COPY, PM_OPEN_WRITE, 1);
    const pm_value shelf = {.name = "shelf", .text = "C3"};
    require_done(pm_delete(NULL, lib, (const char *[]){"r5003", "r99"}, 2, &err), &err);
    require_done(pm_edit(NULL, lib, &(pm_record){"r5050", &shelf, 1}, 1, NULL, &err), &err);
    require_done(pm_delete(NULL, lib, (const char *[]){"r4999"}, 1, &err), &err);
    return raise(SIGKILL);
}

/* The right answers */

typedef struct {
    char text[32];
} answer_name;

static answer_name name_answer(library_state state, change made, size_t question)
{
    answer_name name;
    snprintf(name.text, sizeof name.text, "answer-%d-%d-%zu", state, made, question);
    return name;
}

static int record_answers(const void *context)
{
    const trial *t = context;
    pm_error err;
    if (t->change != NO_CHANGE)
        require_done(make_change(t, &err), &err);
    pm_library *lib = open_or_give_up(COPY, 0, 1);
    require_done(pm_library_check(lib, NULL, NULL, &err), &err);
    for (size_t i = 0; i < question_count; i++) {
        pm_buffer answer = {0};
        require_done(ask_question(&answer, lib, i, &err), &err);
        if (answer.size == 0)
            give_up("'%s' has no answer to compare", question_text(i));
        write_whole_file(".", name_answer(t->state, t->change, i).text, pm_buffer_slice(&answer));
        pm_buffer_free(&answer);
    }
    pm_library_close(lib);
    return 0;
}

/* One trial */

/* Gives up on any other failure. */
static bool reports_damage(int rc, const pm_error *err)
{
    if (rc < 0 && (rc != PM_ECORRUPT || !strstr(err->message, "damaged")))
        give_up("not called damage: error %d: %s", rc, err->message);
    return rc < 0;
}

static void note_problem(const char *problem, void *said)
{
    pm_buffer_printf(said, "%s\n", problem);
}

static bool check_finds_damage(const trial *t)
{
    pm_library *lib;
    pm_error err;
    pm_buffer said = {0};
    int rc = open_copy(&lib, 0, &err);
    if (rc == 0)
        rc = pm_library_check(lib, note_problem, &said, &err);
    pm_library_close(lib);
    if (reports_damage(rc, &err)) {
        note_problem(err.message, &said);
        if (!names_injury(&t->harm, pm_buffer_string(&said)))
            give_up("check does not name it: %s", pm_buffer_string(&said));
    }
    pm_buffer_free(&said);
    return rc < 0;
}

/* What comes before a failure must be right too. Damage sticks to a handle, and would hide what
 * the next question makes of it, so that gets a new one. Returns whether damage was reported. */
static bool ask_all(library_state state, change made)
{
    pm_library *lib = NULL;
    pm_error err;
    bool reported = false;
    for (size_t i = 0; i < question_count; i++) {
        if (!lib && reports_damage(open_copy(&lib, 0, &err), &err))
            return true;
        pm_buffer answer = {0}, right = {0};
        read_whole_file(&right, name_answer(state, made, i).text);
        bool failed = reports_damage(ask_question(&answer, lib, i, &err), &err);
        if (!(failed ? pm_slice_starts : pm_slice_equal)(pm_buffer_slice(&right),
                                                         pm_buffer_slice(&answer)))
            give_up("a wrong answer to '%s', after change %d", question_text(i), made);
        PM_FREE_BUFFERS(&answer, &right);
        if (failed) {
            pm_library_close(lib);
            lib = NULL;
            reported = true;
        }
    }
    pm_library_close(lib);
    return reported;
}

/* A load may commit a source before it meets the damage. The first answer has the commit in it. */
static bool has_committed(const trial *t)
{
    pm_library *lib = open_or_give_up(COPY, 0, 1);
    pm_error err;
    pm_buffer answer = {0}, before = {0};
    require_done(ask_question(&answer, lib, 0, &err), &err);
    read_whole_file(&before, name_answer(t->state, NO_CHANGE, 0).text);
    bool differs = !pm_slice_equal(pm_buffer_slice(&answer), pm_buffer_slice(&before));
    PM_FREE_BUFFERS(&answer, &before);
    pm_library_close(lib);
    return differs;
}

/* A writer must not pass damage on as sound. One that refuses must not add to it. */
static void try_change(const trial *t)
{
    pm_error err;
    if (!reports_damage(make_change(t, &err), &err)) {
        ask_all(t->state, t->change);
        return;
    }
    heal_injury(&t->harm, COPY);
    if (ask_all(t->state, has_committed(t) ? t->change : NO_CHANGE))
        give_up("a writer that refused the library has damaged it further: %s", err.message);
}

static int run_trial(const void *context)
{
    const trial *t = context;
    bool found = check_finds_damage(t);
    if (ask_all(t->state, NO_CHANGE) && !found)
        give_up("check misses damage that a question meets");
    if (t->change != NO_CHANGE)
        try_change(t);
    return found ? REPORTED : HARMLESS;
}

/* The series */

static void prepare(held_folder folders[STATES], const char *path, const char *source)
{
    hold_folder(&folders[CLOSED], path);
    lay_out_folder(&folders[CLOSED], COPY);
    int status;
    if (waitpid(start_process(commit_and_die, NULL, PATIENCE_SECONDS), &status, 0) < 0 ||
        !WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
        give_up("the writer ended too soon");
    hold_folder(&folders[ABANDONED], COPY);
    for (trial t = {.source = source}; t.state < STATES; t.state++) {
        for (t.change = NO_CHANGE; t.change < CHANGES; t.change++) {
            lay_out_folder(&folders[t.state], COPY);
            if (await_process(start_process(record_answers, &t, PATIENCE_SECONDS)) < 0)
                give_up("the sound library does not answer");
        }
    }
}

int main(int argc, char **argv)
{
    if (argc < 4)
        give_up("usage: damage LIB SOURCE COUNT [FIRST]");
    static held_folder folders[STATES];
    prepare(folders, argv[1], argv[2]);
    uint64_t first = argc > 4 ? strtoull(argv[4], NULL, 10) : 0;
    unsigned tally[INJURY_KINDS][OUTCOMES] = {0}, faults = 0;
    for (uint64_t number = first; number < first + strtoull(argv[3], NULL, 10); number++) {
        begin_draws(number);
        trial t = {.state = draw_below(STATES), .source = argv[2]};
        t.change = draw_below(2) ? NO_CHANGE : draw_below(4) ? RELOAD : OPTIMIZE;
        t.harm = draw_injury(&folders[t.state]);
        lay_out_folder(&folders[t.state], COPY);
        inflict_injury(&t.harm, COPY);
        int result = await_process(start_process(run_trial, &t, PATIENCE_SECONDS));
        tally[t.harm.kind][result < 0 ? FAULT : result]++;
        if (result < 0) {
            faults++;
            fprintf(stderr, "  in trial %" PRIu64 ": %s %s, at %zu of %zu\n", number,
                    t.harm.file->name, injury_names[t.harm.kind], t.harm.offset,
                    t.harm.file->bytes.size);
        }
    }
    for (size_t i = 0; i < INJURY_KINDS; i++)
        printf("%s: %u reported, %u harmless, %u faults\n", injury_names[i], tally[i][REPORTED],
               tally[i][HARMLESS], tally[i][FAULT]);
    return faults > 0;
}
