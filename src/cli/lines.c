#include "cli/lines.h"

#include "cli/cli.h"
#include "cli/output.h"

#include <editline/readline.h>
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile sig_atomic_t was_interrupted;

static void on_interrupt(int signal_number)
{
    was_interrupted = signal_number;
}

/* Ctrl-C drops the line in hand. History is kept only in memory: what people look for is their own
 * affair. */
static ssize_t edit_line(line_reader *lines)
{
    struct sigaction former;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, &former);
    do {
        if (was_interrupted)
            fputc('\n', stderr);
        was_interrupted = 0;
        free(lines->buffer);
        lines->buffer = readline(lines->prompt);
    } while (was_interrupted);
    sigaction(SIGINT, &former, NULL);
    if (!lines->buffer) {
        fputc('\n', stderr);
        return -1;
    }
    if (*lines->buffer)
        add_history(lines->buffer);
    return (ssize_t)strlen(lines->buffer);
}

char *read_line(line_reader *lines)
{
    for (ssize_t size;
         (size = lines->prompt ? edit_line(lines)
                               : getline(&lines->buffer, &lines->capacity, lines->in)) >= 0;) {
        char *line = lines->buffer;
        lines->number++;
        if (strlen(line) < (size_t)size) {
            say("%s: line %zu: it holds NUL bytes; save the queries as UTF-8", lines->name,
                lines->number);
            lines->failed = true;
            return NULL;
        }
        while (size > 0 && strchr(" \r\n", line[size - 1]))
            line[--size] = '\0';
        line += strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        if (line[strspn(line, " \t")])
            return line + strspn(line, " ");
    }
    lines->failed = ferror(lines->in);
    if (lines->failed)
        say("%s: cannot read: %s", lines->name, strerror(errno));
    return NULL;
}

/* Rank 0 reads each line, and the others wait for it. */
static const char *next_line(line_reader *lines, pm_buffer *shared, const char *prompt)
{
    if (is_launched && is_terminal(STDIN_FILENO) && fputs(prompt, stderr) >= 0)
        fflush(stderr);
    const char *line = pm_cluster_leads(job_ranks) ? read_line(lines) : NULL;
    if (!job_ranks)
        return line;
    shared->size = 0;
    pm_buffer_append(shared, line, line ? strlen(line) + 1 : 0);
    pm_error err;
    if (pm_cluster_share(shared, job_ranks, &err) < 0)
        lines->failed = report_error(&err);
    return shared->size > 0 && !lines->failed ? (const char *)shared->data : NULL;
}

/* A line that cannot be answered costs only itself. */
static int answer_lines(pm_library *lib, const char *prompt, answer_fn answer, void *context)
{
    line_reader lines = {stdin, .name = "stdin"};
    pm_buffer shared = {0};
    if (!is_launched && isatty(STDIN_FILENO)) {
        setlocale(LC_CTYPE, "C.UTF-8"); /* by which the editor reads what is typed */
        rl_outstream = stderr;
        rl_inhibit_completion = 1;
        rl_catch_signals = 0;
        lines.prompt = prompt;
    }
    int status = STATUS_DONE;
    for (const char *line; status != STATUS_FAILED && (line = next_line(&lines, &shared, prompt)) &&
                           strcmp(line, "quit") != 0;) {
        pm_error err;
        if (pm_library_refresh(lib, &err) == 0 && answer(context, line, &err) == 0) {
            status = fflush(stdout) == 0 ? status : STATUS_FAILED;
        } else if (err.code != PM_ELIMIT && err.code != PM_EINVAL) {
            status = report_error(&err);
            break;
        } else if (is_terminal(STDIN_FILENO)) {
            report_error(&err);
        } else {
            say("%s: line %zu: %s", lines.name, lines.number, err.message);
            status = STATUS_REJECTED;
        }
        pm_cluster_resume(job_ranks);
    }
    pm_buffer_free(&shared);
    free(lines.buffer);
    return lines.failed ? STATUS_FAILED : status;
}

char *join_operands(char *const *operands, size_t count)
{
    char *text = NULL;
    size_t size;
    FILE *joined = open_memstream(&text, &size);
    for (size_t i = 0; joined && i < count; i++)
        fprintf(joined, "%s%s", i ? " " : "", operands[i]);
    if (joined && fclose(joined) == 0)
        return text;
    free(text);
    return NULL;
}

int answer_or_prompt(pm_library *lib, char *const *operands, size_t count, const char *prompt,
                     answer_fn answer, void *context)
{
    if (count == 0)
        return answer_lines(lib, prompt, answer, context);
    char *text = join_operands(operands, count);
    pm_error err = {PM_ENOMEM, "out of memory"};
    int rc = text ? answer(context, text, &err) : PM_ENOMEM;
    free(text);
    return rc < 0 ? report_error(&err) : STATUS_DONE;
}
