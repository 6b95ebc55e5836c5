/* Writing results and messages so that users' text stays text. */
#ifndef PM_CLI_OUTPUT_H
#define PM_CLI_OUTPUT_H

#include "pressmark.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

/* Comes before a program opens any file. */
void prepare_streams(void);

/* A line of a message, after the program's name. */
__attribute__((format(printf, 2, 3))) void say_to(FILE *out, const char *format, ...);
__attribute__((format(printf, 2, 0))) void say_list(FILE *out, const char *format, va_list values);
#define say(...) say_to(stderr, __VA_ARGS__)

/* Says the error, and returns the exit status for it. */
int report_error(const pm_error *err);

/* The same, where PM_EINVAL means an option that the library cannot use, and so wrong usage. */
int report_misuse(const pm_error *err);

/* Returns `status`, or a failure if standard output could not be written. */
int finish_output(int status);

/* An MPI launcher stands between us and the user, and passes itself off as a terminal. What counts
 * then is where its own streams lead. */
extern bool is_launched;
bool is_terminal(int fd);

/* A terminal that wants colour and a progress bar. */
bool is_interactive(FILE *stream);
bool wants_colour(void); /* standard output */

/* A pm_write_fn. */
int write_to_output(const char *bytes, size_t size, void *context);

/* Control characters, which could break a line or steer a terminal, are written as \xNN. */
void put_on_one_line(FILE *out, const char *text);

void put_json_characters(FILE *out, const char *text, size_t size); /* without quotes */
void put_json_text(FILE *out, const char *text, size_t size);
void put_json_string(FILE *out, const char *text);
void put_json_record(FILE *out, const pm_record *record);
void put_csv_field(FILE *out, const char *text);

typedef struct {
    char text[32];
} short_text;

short_text count_text(uint64_t count); /* 1,234,567 */
short_text bytes_text(double bytes);   /* 1.2 MB */
short_text time_text(double seconds);  /* 2 h 5 min */

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
