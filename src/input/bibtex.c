#include "input/bibtex.h"

#include "html/scan.h"
#include "input/description.h"
#include "input/lines.h"
#include "text/characters.h"
#include "text/fields.h"

#define MACRO_LIMIT (64 * PM_KIB)
enum { REDEFINITION_LIMIT = 256 };

/* Files that were joined end to end may define a name again. */
typedef struct {
    const uint8_t *place;
    size_t text_at, text_size;
    size_t former; /* the definition before it, from 1; or 0 */
    size_t count;  /* of those before it */
} macro;

void pm_bibtex_parser_free(pm_bibtex_parser *parser)
{
    PM_FREE_BUFFERS(&parser->value, &parser->key);
}

void pm_bibliography_free(pm_bibliography *bibliography)
{
    pm_interner_free(&bibliography->names);
    pm_interner_free(&bibliography->keys);
    PM_FREE_BUFFERS(&bibliography->latest, &bibliography->macros, &bibliography->texts,
                    &bibliography->entries, &bibliography->keyed);
    pthread_mutex_destroy(&bibliography->mutex);
}

static pm_slice take_name(pm_bibtex_parser *r)
{
    size_t start = r->at = pm_skip_space(r->text, r->at);
    while (pm_byte_at(r->text, r->at) > ' ' && !pm_space_at(r->text, r->at) &&
           !strchr("\"#%(),={}@", r->text.data[r->at]))
        r->at++;
    return pm_slice_between(r->text, start, r->at);
}

/* The next byte that is neither white space nor in a comment. */
static uint8_t peek(pm_bibtex_parser *r)
{
    while (pm_byte_at(r->text, r->at = pm_skip_space(r->text, r->at)) == '%')
        r->at = pm_find_bytes(r->text, r->at, pm_slice_of("\n"));
    return pm_byte_at(r->text, r->at);
}

static bool take_mark(pm_bibtex_parser *r, uint8_t mark)
{
    bool is_there = peek(r) == mark;
    r->at += is_there;
    return is_there;
}

static bool take_opening(pm_bibtex_parser *r)
{
    if (pm_byte_at(r->text, r->at) != '@')
        return false;
    r->at++;
    r->type = take_name(r);
    uint8_t opener = pm_byte_at(r->text, r->at = pm_skip_space(r->text, r->at));
    r->closer = opener == '{' ? '}' : opener == '(' ? ')' : 0;
    r->at += r->closer != 0;
    return r->type.size > 0 && r->closer && !memchr(r->type.data, '.', r->type.size);
}

bool pm_bibtex_take_opening(pm_bibtex_parser *parser)
{
    peek(parser);
    return take_opening(parser);
}

static size_t skip_indent(pm_slice line)
{
    return pm_slice_skip(line, 0, " \t\xef\xbb\xbf\xc2\xa0");
}

bool pm_bibtex_starts_entry(pm_slice rest)
{
    size_t at = skip_indent(rest);
    return pm_byte_at(rest, at) == '@' && take_opening(&(pm_bibtex_parser){.text = rest, .at = at});
}

/* For a line that starts no entry. Between entries anything is comment, but an @ with a field soon
 * after it was not meant as one. */
static bool starts_broken_entry(pm_slice rest)
{
    enum { NEAR = 256 };
    rest = pm_slice_from(rest, skip_indent(rest));
    if (pm_byte_at(rest, 0) != '@' || pm_starts_with_word(rest, "@comment"))
        return false;
    rest = pm_slice_between(rest, 1, PM_MIN(rest.size, NEAR));
    rest = pm_take_until(&rest, '@');
    return memchr(rest.data, '=', rest.size);
}

/* Whether only an indent lies between the start of its line and an offset. */
static bool starts_line(pm_slice text, size_t at)
{
    while (at > 0 && skip_indent(pm_slice_at(text.data + at - 1, 1)))
        at--;
    return at == 0 || text.data[at - 1] == '\n';
}

bool pm_bibtex_find_entry(pm_bibtex_parser *parser, pm_slice *rest)
{
    for (pm_bibtex_parser *r = parser;;) {
        while (peek(r) || r->at < r->text.size) {
            size_t start = r->at;
            if (take_opening(r))
                return true;
            r->at = start + 1;
            if (r->text.data[start] == '@' && starts_line(r->text, start) &&
                starts_broken_entry(pm_slice_from(r->text, start))) {
                r->type = pm_slice_at(r->text.data + start, 0);
                r->closer = 0;
                return true;
            }
        }
        if (rest->size == 0)
            return false;
        r->text = pm_slice_at(rest->data, pm_next_record(*rest, 0, pm_bibtex_starts_entry));
        r->at = 0;
        *rest = pm_slice_from(*rest, r->text.size);
    }
}

void pm_bibtex_skip_entry(pm_bibtex_parser *parser)
{
    parser->at = pm_next_record(parser->text, (size_t)(parser->type.data - parser->text.data),
                                starts_broken_entry);
}

pm_slice pm_bibtex_take_key(pm_bibtex_parser *parser)
{
    size_t start = parser->at;
    while (parser->at < parser->text.size && !strchr(",=}\n", parser->text.data[parser->at]))
        parser->at++;
    if (pm_byte_at(parser->text, parser->at) == '=')
        parser->at = start;
    return pm_slice_between(parser->text, start, parser->at);
}

/* Keys are compared without case, and without the white space around them. */
static pm_slice key_of(pm_bibtex_parser *r, pm_slice key)
{
    return pm_field_key(&r->key, pm_tidy_line(key));
}

/* Of two entries with one key, the first has it. */
static void index_keys(pm_bibliography *table, pm_bibtex_parser *r)
{
    enum { LONGEST_OPENING = 512 };
    for (size_t i = 0; i < PM_COUNT(pm_slice, &table->entries); i++) {
        pm_slice entry = PM_ITEMS(pm_slice, &table->entries)[i];
        r->text = pm_slice_at(entry.data, pm_char_boundary(entry, LONGEST_OPENING));
        r->at = 0;
        take_opening(r);
        uint32_t number = pm_intern(&table->keys, key_of(r, pm_bibtex_take_key(r)));
        if (number == PM_COUNT(pm_slice, &table->keyed))
            PM_PUSH(pm_slice, &table->keyed, entry);
        table->keyed.failed |= number == PM_NOT_INTERNED;
    }
}

int pm_bibtex_seek_entry(pm_bibtex_parser *parser, pm_slice key, pm_error *err)
{
    pm_bibliography *table = parser->bibliography;
    if (!table->has_keys) {
        pthread_mutex_lock(&table->mutex);
        if (!table->has_keys)
            index_keys(table, parser);
        table->has_keys = true;
        pthread_mutex_unlock(&table->mutex);
    }
    uint32_t number = pm_interner_find(&table->keys, key_of(parser, key));
    if (table->keyed.failed || parser->key.failed)
        return pm_fail_memory(err);
    if (number == PM_NOT_INTERNED)
        return 0;
    parser->text = PM_ITEMS(pm_slice, &table->keyed)[number];
    parser->at = 0;
    take_opening(parser);
    pm_bibtex_take_key(parser);
    return 1;
}

static pm_slice text_of(const pm_bibliography *table, const macro *definition)
{
    return pm_slice_at(pm_buffer_slice(&table->texts).data + definition->text_at,
                       definition->text_size);
}

static int append_macro(pm_bibtex_parser *r, pm_slice name, pm_error *err)
{
    const pm_bibliography *table = r->bibliography;
    uint32_t number = pm_interner_find(&table->names, pm_field_key(&r->key, name));
    if (number == PM_NOT_INTERNED) {
        pm_slice month = pm_translate_name(
            "jan=January feb=February mar=March apr=April may=May jun=June jul=July aug=August "
            "sep=September oct=October nov=November dec=December",
            name);
        /* A number stands for itself, and so does a name that some other file defines. */
        pm_write_bytes(&r->value, month.size ? month : name);
        return 0;
    }
    const macro *all = PM_ITEMS(macro, &table->macros);
    const macro *found = all + PM_ITEMS(size_t, &table->latest)[number] - 1;
    while (found->former && found->place > name.data)
        found = all + found->former - 1;
    pm_write_bytes(&r->value, text_of(table, found));
    if (r->value.size > MACRO_LIMIT)
        return pm_fail(err, PM_ELIMIT, "strings make a value longer than the limit of 64 KiB");
    /* A short one cannot outgrow the limit, and is not worth the threads' contention. */
    return found->text_size > PM_EXPANSION_RATIO
               ? pm_expansion_add(r->account, found->text_size, err)
               : 0;
}

PM_INLINE pm_chunk delimiters(pm_chunk bytes)
{
    return (bytes == '{') | (bytes == '}') | (bytes == '"') | (bytes == ')');
}

/* Takes what is in braces or quotes, whose opening has been taken. */
static bool take_delimited(pm_bibtex_parser *r, uint8_t closer)
{
    size_t start = r->at;
    const uint8_t *end = r->text.data + r->text.size;
    for (size_t depth = 0;
         (r->at = (size_t)(pm_scan(r->text.data + r->at, end, delimiters) - r->text.data)) <
         r->text.size;
         r->at++) {
        uint8_t byte = r->text.data[r->at];
        /* People write \" between quotes, though BibTeX does not allow it. */
        if (depth == 0 && byte == closer && (byte == '}' || r->text.data[r->at - 1] != '\\')) {
            pm_write_bytes(&r->value, pm_slice_between(r->text, start, r->at++));
            return true;
        }
        depth += (byte == '{') - (byte == '}' && depth > 0);
    }
    return false;
}

void pm_bibtex_skip_comment(pm_bibtex_parser *parser)
{
    parser->value.size = 0;
    take_delimited(parser, parser->closer);
}

/* A brace too many ends the entry early, and would pass the rest off as comment. */
static int check_end(pm_bibtex_parser *r, pm_error *err)
{
    size_t end = r->at;
    if (take_mark(r, ',') && take_name(r).size > 0 && take_mark(r, '='))
        return pm_fail(err, PM_EINVAL, "a brace too many closes the entry after '%.*s'",
                       PM_SLICE_ARGS(r->name));
    r->at = end;
    return 0;
}

int pm_bibtex_take_field(pm_bibtex_parser *parser, pm_error *err)
{
    pm_bibtex_parser *r = parser;
    while (take_mark(r, ','))
        continue;
    if (take_mark(r, r->closer))
        return check_end(r, err);
    r->name = take_name(r);
    r->value.size = 0;
    if (r->name.size == 0 || !take_mark(r, '='))
        return pm_fail(err, PM_EINVAL, "%s",
                       peek(r) ? "a field lacks its name or its '=', or a brace closes too soon"
                               : "the entry is not closed");
    int rc = 0;
    do {
        uint8_t closer = take_mark(r, '{') ? '}' : take_mark(r, '"') ? '"' : 0;
        if (!closer)
            rc = append_macro(r, take_name(r), err);
        else if (!take_delimited(r, closer))
            rc = pm_fail(err, PM_EINVAL, "a brace or a quote in '%.*s' is not closed",
                         PM_SLICE_ARGS(r->name));
    } while (rc == 0 && take_mark(r, '#'));
    return rc < 0 ? rc : r->value.failed ? pm_fail_memory(err) : 1;
}

static int define(pm_bibliography *table, pm_bibtex_parser *r, pm_error *err)
{
    uint32_t number = pm_intern(&table->names, pm_field_key(&r->key, r->name));
    if (number == PM_COUNT(size_t, &table->latest))
        PM_PUSH(size_t, &table->latest, 0);
    if (number >= PM_COUNT(size_t, &table->latest))
        return pm_fail_memory(err);
    size_t *latest = PM_ITEMS(size_t, &table->latest) + number;
    const macro *former = *latest ? PM_ITEMS(macro, &table->macros) + *latest - 1 : NULL;
    if (former && pm_slice_equal(text_of(table, former), pm_buffer_slice(&r->value)))
        return 0;
    size_t count = former ? former->count + 1 : 0;
    if (count > REDEFINITION_LIMIT)
        return pm_fail(
            err, PM_ELIMIT, "the string '%.*s' is changed more often than the limit of %d times",
            (int)pm_char_boundary(r->name, 200), (const char *)r->name.data, REDEFINITION_LIMIT);
    PM_PUSH(macro, &table->macros,
            {r->text.data + r->at, table->texts.size, r->value.size, *latest, count});
    pm_write_bytes(&table->texts, pm_buffer_slice(&r->value));
    *latest = PM_COUNT(macro, &table->macros);
    return table->macros.failed || table->texts.failed ? pm_fail_memory(err) : 0;
}

/* Until now, those from `first` on ran to the file's end. Returns how many there are. */
static size_t end_entries(pm_bibliography *table, size_t first, const uint8_t *end)
{
    pm_slice *entries = PM_ITEMS(pm_slice, &table->entries);
    for (; first < PM_COUNT(pm_slice, &table->entries); first++)
        entries[first].size = (size_t)(end - entries[first].data);
    return first;
}

int pm_bibliography_gather(pm_bibliography *bibliography, pm_bibtex_parser *parser, pm_error *err)
{
    const pm_slice text = parser->text;
    bool has_entry = false, is_blank = !peek(parser), is_comment = false;
    size_t ended = 0;    /* entries */
    size_t boundary = 0; /* the next line that starts one, if a string has needed that */
    int rc = 0;
    for (size_t at = 0, passed = 0;
         rc == 0 && (at = pm_find_bytes(text, at, pm_slice_of("@"))) < text.size; passed = at++) {
        const uint8_t *line = memrchr(text.data + passed, '\n', at - passed);
        if (line || passed == 0) {
            pm_slice start = pm_slice_from(text, line ? (size_t)(line + 1 - text.data) : 0);
            is_comment = pm_byte_at(start, skip_indent(start)) == '%';
        }
        parser->text = text;
        parser->at = at;
        if (is_comment || !take_opening(parser))
            continue;
        has_entry = true;
        ended = starts_line(text, at) ? end_entries(bibliography, ended, text.data + at) : ended;
        if (!pm_is_word(parser->type, "string")) {
            PM_PUSH(pm_slice, &bibliography->entries, pm_slice_from(text, at));
            continue;
        }
        if (boundary < parser->at)
            boundary = pm_next_record(text, parser->at, pm_bibtex_starts_entry);
        parser->text.size = boundary;
        rc = pm_bibtex_take_field(parser, err);
        rc = rc > 0            ? define(bibliography, parser, err)
             : rc == PM_ENOMEM ? rc
                               : pm_expansion_add(parser->account, 0, err);
        at = parser->at - 1;
    }
    if (rc == 0 && !has_entry && !is_blank)
        return pm_fail(err, PM_EINVAL, "it has no entry, such as @book{key, ...}");
    return rc == 0 && bibliography->entries.failed ? pm_fail_memory(err) : rc;
}
