#include "cli/output.h"

#include "base/quoting.h"
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void prepare_streams(void)
{
    /* A file that took the number of a closed stream would take its text too. The stand-in is open
     * the wrong way round, so that using it still fails. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
}

void say_list(FILE *out, const char *format, va_list values)
{
    char *line;
    if (vasprintf(&line, format, values) < 0)
        line = NULL;
    fputs("pressmark: ", out);
    put_on_one_line(out, line ? line : "out of memory");
    fputc('\n', out);
    free(line);
}

void say_to(FILE *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say_list(out, format, values);
    va_end(values);
}

int report_error(const pm_error *err)
{
    say("%s", err->message);
    return STATUS_FAILED;
}

int report_misuse(const pm_error *err)
{
    int status = report_error(err);
    return err->code == PM_EINVAL ? STATUS_USAGE : status;
}

int finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    say("cannot write the results: %s", strerror(errno));
    return STATUS_FAILED;
}

bool is_launched;

bool is_terminal(int fd)
{
    if (!is_launched)
        return isatty(fd);
    char link[64];
    char target[16] = "";
    snprintf(link, sizeof link, "/proc/%ld/fd/%d", (long)getppid(), fd);
    return readlink(link, target, sizeof target - 1) > 0 &&
           (strncmp(target, "/dev/pts/", 9) == 0 || strncmp(target, "/dev/tty", 8) == 0);
}

bool is_interactive(FILE *stream)
{
    const char *terminal = getenv("TERM");
    return is_terminal(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    return is_interactive(stdout) && !(refusal && *refusal);
}

int write_to_output(const char *bytes, size_t size, void *context)
{
    (void)context;
    return fwrite(bytes, 1, size, stdout) != size;
}

void put_on_one_line(FILE *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool is_c1 = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        at += is_c1;
        if (is_c1 || *at < ' ' || *at == 0x7f)
            fprintf(out, "\\x%02x", *at);
        else
            putc_unlocked(*at, out);
    }
}

static void put_bytes(void *out, const char *bytes, size_t size)
{
    fwrite_unlocked(bytes, 1, size, out);
}

void put_json_characters(FILE *out, const char *text, size_t size)
{
    pm_put_json_characters((pm_sink){put_bytes, out}, text, size);
}

void put_json_text(FILE *out, const char *text, size_t size)
{
    pm_put_json_text((pm_sink){put_bytes, out}, text, size);
}

void put_json_string(FILE *out, const char *text)
{
    put_json_text(out, text, strlen(text));
}

void put_json_record(FILE *out, const pm_record *record)
{
    pm_put_json_record((pm_sink){put_bytes, out}, record);
}

void put_csv_field(FILE *out, const char *text)
{
    if (*text)
        pm_put_csv_cell((pm_sink){put_bytes, out}, text, strlen(text));
}

short_text count_text(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    short_text out = {""};
    char *at = out.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    return out;
}

short_text bytes_text(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < LENGTH(units); unit++)
        bytes /= 1000;
    short_text out;
    snprintf(out.text, sizeof out.text, "%.*f %s", unit > 0 && bytes < 9.95, bytes, units[unit]);
    return out;
}

short_text time_text(double seconds)
{
    short_text out;
    unsigned minutes = (unsigned)((seconds < 1e9 ? seconds : 1e9) / 60 + 0.5);
    if (seconds < 100)
        snprintf(out.text, sizeof out.text, "%.*f s", (seconds < 9.95) + (seconds < 0.995),
                 seconds);
    else if (minutes < 100)
        snprintf(out.text, sizeof out.text, "%u min", minutes);
    else
        snprintf(out.text, sizeof out.text, "%u h %u min", minutes / 60, minutes % 60);
    return out;
}
