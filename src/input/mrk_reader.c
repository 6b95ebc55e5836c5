/* MARC as text, as MarcEdit and MARCMaker write it:
 *
 *     =LDR  00000nam\a2200000\\\4500
 *     =245  10$aDvo{caron}r{acute}ak, for {dollar}5
 *
 * A backslash is a blank outside subfields, and a name in braces is a byte of MARC-8. */
#include "input/formats.h"
#include "input/lines.h"
#include "input/marc.h"
#include "input/marc8.h"
#include "text/characters.h"

enum { TAG_SIZE = 3, LONGEST_MNEMONIC = 12 };

typedef struct {
    pm_description description;
    pm_buffer fields, contents; /* pm_marc_field; and their UTF-8, one after another */
    pm_buffer leader;
    pm_buffer coded; /* MARC-8 that waits to be decoded */
    bool is_plain;   /* which is then ASCII */
    pm_marc8 marc8;
    bool has_strange_mnemonic;
} mrk_reader;

/* Each list gives the names of bytes in a row, with "-" for one that has none. */
static const struct {
    uint8_t first;
    const char *names;
} mnemonics[] = {
    {0xe0, "hooka grave acute circ tilde macr breve dot uml caron ring llig rlig rcommaa dblac "
           "candra cedil ogon dotb dbldotb ringb dblunder under commab rcedil breveb ldbltil "
           "rdbltil - - commaa"},
    {0xa1, "Lstrok Ostrok Dstrok THORN AElig OElig softsign middot flat reg plusmn Ohorn Uhorn "
           "mlrhring - mllhring lstrok ostrok dstrok thorn aelig oelig hardsign inodot pound eth - "
           "ohorn uhorn - - deg scriptl phono copy sharp iquest iexcl szlig euro"},
    {0x8d, "joiner nonjoin"},
    {0x1b, "esc"},
    {'$', "dollar"},
    {'\\', "bsol"},
    {'{', "lcub - rcub"},
};

/* 0 if it has none. */
static uint8_t byte_named(pm_slice name)
{
    for (size_t i = 0; i < PM_LENGTH(mnemonics) && name.size > 1; i++) {
        pm_slice rest = pm_slice_of(mnemonics[i].names);
        for (uint8_t byte = mnemonics[i].first; rest.size > 0; byte++) {
            if (pm_slice_equal(pm_take_until(&rest, ' '), name))
                return byte;
        }
    }
    int high = pm_hex_digit(pm_byte_at(name, 0)), low = pm_hex_digit(pm_byte_at(name, 1));
    return name.size == 2 && high > 1 && low >= 0 ? (uint8_t)(16 * high + low) : 0;
}

/* Takes one from its brace on, and returns its size. A letter may come before its accent, as in
 * {eacute}. One that is not known stays as it is written. */
static size_t take_mnemonic(mrk_reader *r, pm_slice text)
{
    pm_slice rest = pm_slice_between(text, 1, PM_MIN(text.size, LONGEST_MNEMONIC));
    bool is_closed = memchr(rest.data, '}', rest.size);
    pm_slice name = pm_take_until(&rest, '}');
    uint8_t byte = is_closed ? byte_named(name) : 0;
    uint8_t accent = is_closed && !byte && pm_is_ascii_letter(pm_byte_at(name, 0))
                         ? byte_named(pm_slice_from(name, 1))
                         : 0;
    if (!byte && accent < mnemonics[0].first) {
        r->has_strange_mnemonic |= is_closed;
        PM_PUSH(char, &r->coded, '{');
        return 1;
    }
    pm_buffer_append(&r->coded, (uint8_t[]){byte ? byte : accent, *name.data}, byte ? 1 : 2);
    r->is_plain &= byte >= ' ' && byte < 0x80;
    return name.size + 2;
}

static int flush_coded(mrk_reader *r, pm_error *err)
{
    int rc = 1;
    if (r->is_plain)
        pm_write_bytes(&r->contents, pm_buffer_slice(&r->coded));
    else
        rc = pm_marc8_decode(&r->contents, &r->marc8, pm_buffer_slice(&r->coded), err);
    r->has_strange_mnemonic |= rc == 0;
    r->coded.size = 0;
    r->is_plain = true;
    return PM_MIN(rc, 0);
}

/* Adds to the last field. What is not ASCII is UTF-8 already. */
static int add_content(mrk_reader *r, pm_slice text, bool is_in_subfield, pm_error *err)
{
    pm_marc_field *field =
        PM_ITEMS(pm_marc_field, &r->fields) + PM_COUNT(pm_marc_field, &r->fields) - 1;
    bool is_control = memcmp(field->tag, "00", 2) == 0;
    size_t start = r->contents.size;
    int rc = 0;
    r->is_plain = true;
    for (size_t at = 0, size; rc == 0 && at < text.size; at += size) {
        uint8_t byte = text.data[at];
        size = PM_MAX(pm_space_at(text, at), 1);
        is_in_subfield |= byte == '$' && !is_control;
        if (byte == '{') {
            size = take_mnemonic(r, pm_slice_from(text, at));
        } else if (pm_space_at(text, at) || (byte == '\\' && !is_in_subfield)) {
            PM_PUSH(char, &r->coded, ' ');
        } else if (byte < 0x80) {
            PM_PUSH(uint8_t, &r->coded, byte == '$' && !is_control ? PM_MARC_SUBFIELD : byte);
        } else {
            rc = flush_coded(r, err);
            PM_PUSH(uint8_t, &r->contents, byte);
        }
    }
    rc = rc < 0 ? rc : flush_coded(r, err);
    pm_charset_compose(&r->contents, start);
    field->content.size += r->contents.size - start;
    return rc;
}

/* Takes "=245" and the two spaces after it off a tidy line, if it starts so. */
static pm_slice take_tag(pm_slice *line)
{
    bool is_tag = pm_byte_at(*line, 0) == '=' &&
                  (line->size == 1 + TAG_SIZE || pm_space_at(*line, 1 + TAG_SIZE));
    for (size_t at = 1; is_tag && at <= TAG_SIZE; at++)
        is_tag = pm_is_digit(line->data[at]) || pm_is_ascii_letter(line->data[at]);
    if (!is_tag)
        return pm_slice_of(NULL);
    pm_slice tag = pm_slice_at(line->data + 1, TAG_SIZE);
    size_t at = 1 + TAG_SIZE + pm_space_at(*line, 1 + TAG_SIZE);
    *line = pm_slice_from(*line, at + pm_space_at(*line, at));
    return tag;
}

static bool is_leader(pm_slice tag)
{
    return pm_is_word(tag, "LDR") || pm_is_word(tag, "000");
}

static bool starts_record(pm_slice rest)
{
    pm_slice line = pm_tidy_line(pm_take_line(&rest));
    return is_leader(take_tag(&line));
}

/* Returns 1 for a record, 0 if it has no field, or an error. */
static int describe(pm_reading *reading, mrk_reader *r, pm_error *err)
{
    if (r->fields.failed || r->contents.failed || r->coded.failed || r->leader.failed)
        return pm_fail_memory(err);
    if (r->fields.size == 0)
        return r->leader.size ? pm_fail(err, PM_EINVAL, "the record has no fields") : 0;
    if (r->has_strange_mnemonic)
        pm_note(reading, "a record has a name in braces that stands for no known character");
    pm_marc_place_fields(&r->fields, &r->contents);
    pm_describe_marc(&r->description, pm_buffer_slice(&r->leader),
                     PM_ITEMS(pm_marc_field, &r->fields), PM_COUNT(pm_marc_field, &r->fields));
    return pm_description_give(&r->description, &reading->draft, err);
}

/* Takes a record off `rest`. One that has lost its leader is told by an empty line and its 001. */
static int take_record(pm_reading *reading, mrk_reader *r, pm_slice *rest, pm_error *err)
{
    r->fields.size = r->contents.size = r->leader.size = 0;
    r->has_strange_mnemonic = false;
    int rc = 0;
    for (bool follows_blank = false, has_begun = false; rc == 0 && rest->size > 0;
         reading->units++) {
        pm_slice after = *rest;
        pm_slice line = pm_tidy_line(pm_take_line(&after));
        pm_slice tag = take_tag(&line);
        if (has_begun &&
            (is_leader(tag) || (follows_blank && r->fields.size > 0 && pm_is_word(tag, "001"))))
            break;
        *rest = after;
        has_begun = true;
        follows_blank = tag.size + line.size == 0;
        if (is_leader(tag)) {
            pm_write_bytes(&r->leader, line);
        } else if (tag.size > 0) {
            PM_PUSH(pm_marc_field, &r->fields, {.tag = tag.data});
            rc = r->fields.failed ? pm_fail_memory(err) : add_content(r, line, false, err);
        } else if (line.size > 0 && r->fields.size > 0 &&
                   (rc = add_content(r, pm_slice_of(" "), true, err)) == 0) {
            rc = add_content(r, line, true, err);
        }
    }
    return rc;
}

static int read_records(pm_reading *reading, const pm_portion *portion, pm_error *err)
{
    int rc = 0;
    for (pm_slice rest = portion->bytes; rc == 0 && rest.size > 0;) {
        pm_origin origin = {.place = reading->units};
        if ((rc = take_record(reading, reading->worker, &rest, err)) == 0)
            rc = pm_conclude(reading, origin, describe(reading, reading->worker, err), err);
    }
    return rc;
}

static pm_likeness recognise(const pm_document *document, pm_slice head)
{
    (void)document;
    return starts_record(pm_slice_from(head, pm_skip_space(head, 0))) ? PM_CERTAIN : PM_UNLIKE;
}

static int open_file(pm_document *document, pm_error *err)
{
    return pm_open_records(document, starts_record, "=LDR", err);
}

static int cut_records(pm_portion *portion, pm_error *err)
{
    (void)err;
    return pm_cut_at_record(portion, starts_record);
}

static void free_mrk_reader(void *worker)
{
    mrk_reader *r = worker;
    pm_description_free(&r->description);
    PM_FREE_BUFFERS(&r->fields, &r->contents, &r->leader, &r->coded);
    pm_marc8_free(r->marc8);
}

const pm_format pm_mrk_format = {.name = "mrk",
                                 .extensions = "mrk mrk8",
                                 .unit = "line",
                                 .recognise = recognise,
                                 .open = open_file,
                                 .cut = cut_records,
                                 .worker_size = sizeof(mrk_reader),
                                 .read = read_records,
                                 .free_worker = free_mrk_reader};
