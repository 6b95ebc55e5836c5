/* Markdown: one record. Its front matter gives fields, and its first heading a title. Of YAML and
 * TOML only keys, lists and folded lines are understood, and any other line stays text. */
#include "input/description.h"
#include "input/formats.h"
#include "input/lines.h"

typedef struct {
    pm_description *description;
    pm_slice field; /* that the lines below a key add to */
    pm_buffer name;
    bool is_folded;
    bool is_block; /* after > or |, where a # is text */
} front_matter;

static void add_scalar(pm_description *description, pm_slice field, pm_slice text)
{
    text = pm_slice_trim(text);
    uint8_t quote = text.size > 1 && strchr("\"'", *text.data) ? *text.data : 0;
    if (quote && text.data[text.size - 1] == quote) {
        for (size_t at = 1; at < text.size - 1; at++) {
            bool escapes = text.data[at] == (quote == '"' ? '\\' : '\'') && at + 2 < text.size &&
                           (text.data[at + 1] == quote || text.data[at + 1] == text.data[at]);
            PM_PUSH(uint8_t, &description->text, text.data[at += escapes]);
        }
    } else {
        pm_write_bytes(&description->text, text);
    }
    pm_close_value(description, field);
}

static void add_value(pm_description *description, pm_slice field, pm_slice text)
{
    if (pm_byte_at(text, 0) != '[' || !pm_slice_ends(text, pm_slice_of("]"))) {
        add_scalar(description, field, text);
        return;
    }
    uint8_t quote = 0;
    for (size_t start = 1, at = 1; at < text.size; at++) {
        uint8_t byte = text.data[at];
        if (byte == quote)
            quote = 0;
        else if (strchr("\"'", byte) && pm_skip_space(text, start) == at)
            quote = byte;
        if ((byte == ',' && !quote) || at + 1 == text.size) {
            add_scalar(description, field, pm_slice_between(text, start, at));
            start = at + 1;
        }
    }
}

/* A comment starts with a # that follows no word, and is not within a quoted value. */
static pm_slice without_comment(pm_slice line)
{
    uint8_t quote = 0;
    bool starts_value = true, follows_space = true;
    for (size_t at = 0; at < line.size; at++) {
        uint8_t byte = line.data[at];
        size_t space = pm_space_at(line, at);
        if (quote) {
            bool escapes =
                quote == '"' ? byte == '\\' : byte == quote && pm_byte_at(line, at + 1) == quote;
            at += escapes;
            quote = byte == quote && !escapes ? 0 : quote;
        } else if (byte == '#' && follows_space) {
            return pm_slice_trim(pm_slice_at(line.data, at));
        } else if (space > 0) {
            at += space - 1;
        } else {
            quote = starts_value && (byte == '"' || byte == '\'') ? byte : 0;
            starts_value = byte && strchr(":=[,-", byte);
        }
        follows_space = space > 0;
    }
    return line;
}

/* Takes "key:" or "key =" off a trimmed line, if it starts so. */
static pm_slice take_key(pm_slice *line)
{
    size_t size = 0;
    while (pm_byte_at(*line, size) > ' ' && !strchr(":=\"'#", line->data[size]))
        size++;
    size_t mark = pm_skip_space(*line, size);
    if (pm_byte_at(*line, mark) != '=' &&
        (pm_byte_at(*line, mark) != ':' ||
         (mark + 1 < line->size && !pm_space_at(*line, mark + 1))))
        return pm_slice_of(NULL);
    pm_slice key = pm_slice_at(line->data, size);
    *line = pm_slice_from(*line, pm_skip_space(*line, mark + 1));
    return key;
}

static void take_nested_line(front_matter *f, pm_slice line)
{
    if (pm_byte_at(line, 0) == '-' && pm_space_at(line, 1))
        line = pm_slice_from(line, pm_skip_space(line, 1));
    pm_slice rest = line;
    pm_slice key = take_key(&rest);
    pm_buffer_assign(&f->name, f->field);
    if (key.size > 0 && !pm_is_word(key, "name"))
        pm_buffer_printf(&f->name, ".%.*s", PM_SLICE_ARGS(key));
    add_value(f->description, pm_buffer_slice(&f->name), key.size ? rest : line);
}

/* Returns false for a line that it does not understand. */
static bool take_line(front_matter *f, pm_slice line)
{
    line.size -= pm_slice_ends(line, pm_slice_of("\r"));
    bool is_nested = line.size == 0 || pm_space_at(line, 0) || *line.data == '-';
    line = pm_tidy_line(line);
    if (!is_nested || !f->is_block) {
        is_nested |= pm_byte_at(line, 0) == '#';
        line = without_comment(line);
    }
    if (is_nested && f->is_folded)
        pm_buffer_printf(&f->description->text, " %.*s", PM_SLICE_ARGS(line));
    else if (is_nested && f->field.size > 0)
        take_nested_line(f, line);
    if (is_nested)
        return f->field.size > 0 || line.size == 0;
    pm_close_value(f->description, f->field);
    pm_slice key = take_key(&line);
    pm_slice known = pm_translate_name("authors=author tags,keywords,categories=subject "
                                       "lang=language description,summary=abstract",
                                       key);
    f->field = known.size ? known : key;
    f->is_block = line.size > 0 && line.size <= 2 && strchr(">|", *line.data);
    f->is_folded = line.size > 0 && !strchr("[\"'", *line.data);
    if (key.size > 0 && f->is_folded && !f->is_block)
        pm_write_bytes(&f->description->text, line);
    else if (key.size > 0 && !f->is_block)
        add_value(f->description, f->field, line);
    return key.size > 0 && key.size <= PM_FIELD_NAME_LIMIT;
}

/* Returns the text after the front matter, or all of it. */
static pm_slice take_front_matter(pm_description *description, pm_slice text)
{
    pm_slice rest = pm_slice_from(text, pm_skip_space(text, 0));
    pm_slice fence = pm_slice_trim(pm_take_line(&rest));
    front_matter f = {.description = description};
    bool is_understood = pm_is_word(fence, "---") || pm_is_word(fence, "+++");
    bool is_closed = false;
    while (is_understood && !is_closed && rest.size > 0) {
        pm_slice line = pm_take_line(&rest);
        is_closed =
            pm_slice_equal(pm_slice_trim(line), fence) || pm_is_word(pm_slice_trim(line), "...");
        is_understood = is_closed || take_line(&f, line);
    }
    pm_close_value(description, f.field);
    description->text.failed |= f.name.failed;
    pm_buffer_free(&f.name);
    if (!is_closed)
        pm_description_clear(description);
    return is_closed ? rest : text;
}

/* A heading of the first level, or one of any level that opens the text. */
static pm_slice find_heading(pm_slice rest)
{
    enum { LINES_SEARCHED = 40 };
    pm_slice before = pm_slice_of(NULL);
    bool is_code = false;
    rest = pm_slice_from(rest, pm_skip_space(rest, 0));
    for (unsigned i = 0; i < LINES_SEARCHED && rest.size > 0; i++) {
        pm_slice line = pm_slice_trim(pm_take_line(&rest));
        size_t level = pm_slice_skip(line, 0, "#");
        is_code ^= pm_starts_with_word(line, "```") || pm_starts_with_word(line, "~~~");
        if (!is_code && level > 0 && (level == 1 || i == 0) && pm_space_at(line, level)) {
            size_t end = line.size;
            while (line.data[end - 1] == '#')
                end--;
            return pm_slice_between(line, level, line.data[end - 1] == ' ' ? end : line.size);
        }
        if (!is_code && before.size && line.size && pm_slice_skip(line, 0, "=") == line.size)
            return before;
        before = line;
    }
    return pm_slice_of(NULL);
}

static int read_markdown(pm_reading *reading, const pm_portion *portion, pm_error *err)
{
    pm_description *description = reading->worker;
    int rc = pm_open_lines(portion->document, err);
    if (rc < 0)
        return rc;
    pm_slice text = take_front_matter(description, portion->document->content.bytes);
    if (pm_described(description, "title").size == 0)
        pm_describe(description, "title", find_heading(text));
    rc = pm_description_give(description, &reading->draft, err);
    pm_title_after_file(reading);
    pm_draft_add(&reading->draft, pm_slice_of("text"), text, PM_VALUE_TEXT);
    return pm_conclude(reading, (pm_origin){.is_whole = true}, rc, err);
}

static void free_description(void *description)
{
    pm_description_free(description);
}

const pm_format pm_markdown_format = {"markdown", "md markdown mdown mkd",
                                      .worker_size = sizeof(pm_description), .read = read_markdown,
                                      .free_worker = free_description};
