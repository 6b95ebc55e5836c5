/* Options and operands. getopt would take the query -wasps for options, so this does not use it. */
#include "cli/cli.h"
#include "cli/output.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

int usage_error(const arguments *args, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say_list(stderr, format, values);
    va_end(values);
    fprintf(stderr, "Try 'pressmark %s --help'.\n", args->command->name);
    return STATUS_USAGE;
}

static void print_help(const command *c, const option *options, size_t count)
{
    printf("usage: pressmark %s %s%s\n%s.\n%s", c->name, c->operands, count ? " [OPTION...]" : "",
           c->summary, count ? "\n" : "");
    for (const option *o = options; o < options + count; o++) {
        int width = printf("  %s %s", o->name, o->value ? o->value : "");
        printf("%*s%s\n", 24 - width, "", o->help);
    }
}

/* Such as 512M, 1.5G or 2GiB. Returns 0 for anything else. */
static uint64_t parse_size(const char *text)
{
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(text, &end);
    if (!isdigit((unsigned char)*text))
        return 0;
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        size *= (double)((uint64_t)1 << 10 * (unit - units + 1));
        end++;
    }
    bool ended = !*end || strcasecmp(end, "B") == 0 || (unit && strcasecmp(end, "iB") == 0);
    return ended && size < 0x1p60 ? (uint64_t)size : 0;
}

/* Returns what was expected, if the text is not that. */
static const char *store_value(const option *o, const char *text)
{
    if (o->kind == OPTION_TEXT) {
        *(const char **)o->target = text;
        return NULL;
    }
    if (o->kind == OPTION_LIST) {
        text_list *list = o->target;
        if (list->count == LENGTH(list->items))
            return "to be given at most 64 times";
        list->items[list->count++] = text;
        return NULL;
    }
    if (o->kind == OPTION_SIZE) {
        *(uint64_t *)o->target = parse_size(text);
        return *(uint64_t *)o->target ? NULL : "a size such as 512M or 2G";
    }
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    *(unsigned *)o->target = (unsigned)number;
    bool valid = isdigit((unsigned char)*text) && !*end && number <= UINT_MAX;
    if (o->kind == OPTION_POSITIVE)
        return valid && number > 0 ? NULL : "a whole number above 0";
    return valid ? NULL : "a whole number";
}

/* Finds the option that a word names, and the value that is attached: --name=VALUE or -n5. */
static const option *find_option(const char *word, const option *options, size_t count,
                                 const char **value)
{
    for (const option *o = options; o < options + count; o++) {
        size_t length = strlen(o->name);
        if (strncmp(word, o->name, length) != 0)
            continue;
        const char *rest = word + length;
        bool is_short = o->name[1] != '-';
        *value = *rest ? rest + !is_short : NULL;
        if (!*rest || (is_short ? strspn(rest, "0123456789") == strlen(rest) : *rest == '='))
            return o;
    }
    return NULL;
}

/* Returns the index of the last word that the option took. */
static size_t take_option(const arguments *args, size_t at, const option *o, const char *value)
{
    if (o->kind == OPTION_FLAG) {
        if (value)
            exit(usage_error(args, "%s takes no value", o->name));
        *(bool *)o->target = true;
        return at;
    }
    if (!value && ++at == args->count)
        exit(usage_error(args, "%s needs a value", o->name));
    value = value ? value : args->words[at];
    const char *expected = store_value(o, value);
    if (expected)
        exit(usage_error(args, "%s needs %s, not '%s'", o->name, expected, value));
    return at;
}

void parse_arguments(arguments *args, const option *options, size_t count)
{
    const command *c = args->command;
    size_t operands = 0;
    bool options_ended = false;
    for (size_t at = 0; at < args->count; at++) {
        char *word = args->words[at];
        const char *value;
        const option *o = options_ended ? NULL : find_option(word, options, count, &value);
        bool may_be_text = operands > 0 && c->takes_text && strncmp(word, "--", 2) != 0;
        if (o) {
            at = take_option(args, at, o, value);
        } else if (!options_ended && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)) {
            print_help(c, options, count);
            exit(finish_output(STATUS_DONE));
        } else if (options_ended || word[0] != '-' || !word[1] || may_be_text) {
            args->words[operands++] = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            exit(usage_error(args, "unknown option '%s'", word));
        }
    }
    args->count = operands;
    if (operands < c->fewest_operands || operands > c->most_operands)
        exit(usage_error(args, "usage: pressmark %s %s", c->name, c->operands));
}
