#include "input/marc.h"

#include "input/lines.h"
#include "text/characters.h"
#include "text/quantity.h"

typedef struct {
    unsigned first_tag, last_tag;
    const char *codes, *field;
    const char *joiner; /* between subfields; NULL makes each a value */
    bool is_prose;      /* so its last stop is a sentence's */
} rule;

#define NAME_CODES "abcnq"
#define HEADING_CODES "abcdfklmnpqrstuvxyz"

/* By tag. The subfields that no rule takes are kept under the tag. */
static const rule rules[] = {
    {20, 20, "a", .field = "isbn"},
    {22, 22, "a", .field = "issn"},
    {24, 24, "a", .field = "doi"},
    {50, 50, "a", .field = "class"},
    {50, 50, "ab", "call_number", .joiner = " "},
    {82, 82, "a", .field = "dewey"},
    {100, 111, NAME_CODES, "author", .joiner = " "},
    {100, 100, "du", "author_info", .joiner = " "},
    {245, 245, "abfgknps", "title", .joiner = " "},
    {245, 245, "c", "responsibility", .joiner = " "},
    {250, 250, "ab", "edition", " ", true},
    {260, 264, "a", .field = "place"},
    {260, 264, "b", .field = "publisher"},
    {260, 264, "c", .field = "date"},
    {300, 300, "abcefg", "extent", " ", true},
    {440, 490, "anpv", "series", .joiner = " "},
    {500, 504, "a", "note", " ", true},
    {505, 505, "agrt", "contents", " ", true},
    {520, 520, "ab", "abstract", " ", true},
    {600, 654, HEADING_CODES, "subject", .joiner = " "},
    {655, 655, HEADING_CODES, "genre", .joiner = " "},
    {700, 711, NAME_CODES, "author", .joiner = " "},
    {700, 700, "du", "author_info", .joiner = " "},
    {773, 773, "t", .field = "journal"},
    {856, 856, "u", "url", .is_prose = true},
};

static const rule unimarc_rules[] = {
    {10, 10, "a", .field = "isbn"},
    {11, 11, "a", .field = "issn"},
    {101, 101, "a", .field = "language"},
    {200, 200, "aehi", "title", .joiner = " : "},
    {200, 200, "fg", "responsibility", .joiner = " ; "},
    {205, 205, "a", "edition", " ", true},
    {210, 214, "a", .field = "place"},
    {210, 214, "c", .field = "publisher"},
    {210, 214, "d", .field = "date"},
    {215, 215, "acde", "extent", " ", true},
    {225, 225, "av", "series", .joiner = " "},
    {300, 300, "a", "note", " ", true},
    {330, 330, "a", "abstract", " ", true},
    {600, 610, "abjxyz", "subject", .joiner = " "},
    {676, 676, "a", .field = "dewey"},
    {680, 680, "a", .field = "class"},
    {700, 701, "ab", "author", .joiner = ", "},
    {702, 702, "ab", "contributor", .joiner = ", "},
    {710, 711, "ab", "author", .joiner = ". "},
    {856, 856, "u", "url", .is_prose = true},
};

typedef struct {
    pm_description *description;
    bool is_unimarc;
    char year[5], language[4]; /* of the fixed field; or empty */
} marc_record;

typedef struct {
    uint8_t code;
    pm_slice text;
} subfield;

/* `rest` starts after a delimiter, as subfields_of() leaves it. */
static bool next_subfield(subfield *out, pm_slice *rest)
{
    while (rest->size > 0) {
        pm_slice whole = pm_take_until(rest, PM_MARC_SUBFIELD);
        /* A code that is no ASCII is the start of the text, whose code was left out. */
        bool has_code = whole.size > 0 && *whole.data < 0x80;
        *out = (subfield){has_code ? *whole.data : 'a', pm_slice_from(whole, has_code)};
        if (out->text.size > 0)
            return true;
    }
    return false;
}

static pm_slice subfields_of(pm_slice field)
{
    pm_take_until(&field, PM_MARC_SUBFIELD);
    return field;
}

static pm_slice find_subfield(pm_slice field, uint8_t code)
{
    subfield each;
    for (pm_slice rest = subfields_of(field); next_subfield(&each, &rest);) {
        if (each.code == code)
            return each.text;
    }
    return pm_slice_of(NULL);
}

static bool ends_with_abbreviation(pm_slice text)
{
    size_t start = text.size - 1;
    while (start > 0 && text.data[start - 1] != ' ' && text.data[start - 1] != '-')
        start--;
    pm_slice word = pm_slice_between(text, start, text.size - 1);
    if (word.size == 0 || pm_is_digit(word.data[word.size - 1]) ||
        strchr(")]", word.data[word.size - 1]))
        return false;
    return pm_char_at(word, 0).size == word.size || memchr(word.data, '.', word.size) ||
           (word.size <= 4 &&
            pm_translate_name("jr,sr,inc,co,ltd,etc,ed,dept,corp,bros,st,mrs,dr,off=kept", word)
                .size);
}

void pm_close_heading(pm_description *description, const char *name, bool is_prose)
{
    pm_slice text = pm_value_in_hand(description);
    for (bool stop_may_go = !is_prose; text.size > 0; text.size--) {
        uint8_t last = text.data[text.size - 1];
        bool is_spaced = text.size > 1 && text.data[text.size - 2] == ' ';
        if (last == '.' && stop_may_go && !ends_with_abbreviation(text))
            stop_may_go = false;
        else if (last != ' ' && !((is_spaced || !is_prose) && strchr(",:;/=", last)))
            break;
    }
    description->text.size = description->start + text.size;
    pm_close_value(description, pm_slice_of(name));
}

const char *pm_field_of_role(pm_slice role)
{
    static const char *const of_authors[] = {"aut", "joint aut", "cre"};
    const uint8_t *slash = memrchr(role.data, '/', role.size); /* a code may be an address */
    role = pm_slice_from(role, slash ? (size_t)(slash + 1 - role.data) : 0);
    bool is_author = role.size == 0;
    for (size_t i = 0; i < PM_LENGTH(of_authors); i++)
        is_author |= pm_starts_with_word(role, of_authors[i]);
    return is_author ? "author" : pm_starts_with_word(role, "ed") ? "editor" : "contributor";
}

/* An added name may be an editor's or a sponsor's, or that of another work's author. */
static const char *field_of_added_name(pm_slice field)
{
    pm_slice role = find_subfield(field, 'e');
    return find_subfield(field, 't').size > 0
               ? NULL
               : pm_field_of_role(role.size ? role : find_subfield(field, '4'));
}

/* The name that a rule gives to this field; NULL if it does not apply after all. */
static const char *field_of(const rule *r, unsigned tag, pm_slice field)
{
    if (tag == 24 && !pm_is_word(find_subfield(field, '2'), "doi"))
        return NULL;
    /* The others are a projected date, and the printer's or a copyright. */
    if (r->first_tag == 260 && tag != 260 && (tag != 264 || strchr("34", pm_byte_at(field, 1))))
        return NULL;
    if (r->first_tag != 700)
        return r->field;
    const char *name = field_of_added_name(field);
    return r->last_tag != 700 ? name : name && *name == 'a' ? r->field : NULL;
}

static bool is_among(uint8_t code, const char *codes)
{
    while (*codes && (uint8_t)*codes != code)
        codes++;
    return *codes;
}

static void apply(pm_description *description, const rule *r, const char *name, pm_slice field)
{
    subfield each;
    for (pm_slice rest = subfields_of(field); next_subfield(&each, &rest);) {
        if (!is_among(each.code, r->codes))
            continue;
        bool is_subdivision = r->first_tag / 100 == 6 && each.code >= 'v';
        if (r->joiner && pm_value_in_hand(description).size > 0)
            pm_write_bytes(&description->text, pm_slice_of(is_subdivision ? " -- " : r->joiner));
        pm_write_bytes(&description->text, each.text);
        if (!r->joiner)
            pm_close_heading(description, name, r->is_prose);
    }
    pm_close_heading(description, name, r->is_prose);
}

/* The largest number before "p." or "pages", as in "xii, 639 p., [8] p. of plates". */
static void count_pages(pm_description *description, pm_slice extent)
{
    pm_slice best = pm_slice_of(NULL);
    for (size_t at = 0, end; at < extent.size; at = end + 1) {
        end = pm_slice_skip(extent, at, "0123456789");
        pm_slice number = pm_slice_between(extent, at, end);
        if (number.size == 0)
            continue;
        pm_slice rest = pm_slice_from(extent, pm_slice_skip(extent, end, " ]"));
        bool counts = pm_starts_with_word(rest, "page") ||
                      (pm_byte_at(rest, 0) == 'p' && !pm_is_ascii_letter(pm_byte_at(rest, 1)));
        if (counts && (number.size > best.size ||
                       (number.size == best.size && pm_slice_compare(number, best) > 0)))
            best = number;
    }
    pm_describe(description, "pages", best);
}

static void add_control_field(marc_record *record, unsigned tag, pm_slice name, pm_slice text)
{
    enum { YEAR_AT = 7, LANGUAGE_AT = 35 };
    if (tag == 8 && pm_slice_skip(text, YEAR_AT, "0123456789") >= YEAR_AT + 4 &&
        strchr("12", text.data[YEAR_AT]))
        memcpy(record->year, text.data + YEAR_AT, 4);
    if (tag == 8 &&
        pm_slice_skip(text, LANGUAGE_AT, "abcdefghijklmnopqrstuvwxyz") >= LANGUAGE_AT + 3)
        memcpy(record->language, text.data + LANGUAGE_AT, 3);
    bool is_id = tag == 1 && pm_described(record->description, "id").size == 0;
    pm_write_bytes(&record->description->text, text);
    /* The fixed fields count their blanks. */
    (tag < 6 ? pm_close_value : pm_close_prose)(record->description,
                                                is_id ? pm_slice_of("id") : name);
}

/* Above 999 for a local tag, such as CAT. */
static unsigned number_of(pm_slice tag)
{
    uint64_t number = UINT16_MAX;
    pm_parse_decimal(&number, pm_slice_at(tag.data, PM_MIN(tag.size, 3)));
    return (unsigned)number;
}

static void add_field(marc_record *record, const uint8_t *tag, pm_slice field)
{
    pm_description *description = record->description;
    char name[] = "marc_???";
    for (size_t i = 0; i < 3; i++)
        name[5 + i] = (char)(pm_is_digit(tag[i]) || pm_is_ascii_letter(tag[i]) ? tag[i] : '_');
    unsigned number = number_of(pm_slice_at(tag, 3));
    if (number < 10 || !memchr(field.data, PM_MARC_SUBFIELD, field.size)) {
        add_control_field(record, number, pm_slice_of(name), field);
        return;
    }
    if (number == 880) /* another field, in its own script */
        number = number_of(find_subfield(field, '6'));
    if (number == (record->is_unimarc ? 215 : 300))
        count_pages(description, find_subfield(field, 'a'));
    bool is_taken[128] = {['6'] = true, ['8'] = true}; /* these only link fields */
    const rule *r = record->is_unimarc ? unimarc_rules : rules;
    const rule *end = r + (record->is_unimarc ? PM_LENGTH(unimarc_rules) : PM_LENGTH(rules));
    for (; r < end && r->first_tag <= number; r++) {
        const char *mapped = number > r->last_tag ? NULL
                             : record->is_unimarc ? r->field
                                                  : field_of(r, number, field);
        for (const char *code = r->codes; mapped && *code; code++)
            is_taken[(uint8_t)*code] = true;
        if (mapped)
            apply(description, r, mapped, field);
    }
    subfield each;
    for (pm_slice rest = subfields_of(field); next_subfield(&each, &rest);) {
        if (is_taken[each.code])
            continue;
        pm_write_bytes(&description->text, each.text);
        PM_PUSH(char, &description->text, ' ');
    }
    pm_close_value(description, pm_slice_of(name));
}

static void add_leader(marc_record *record, pm_slice leader)
{
    enum { TYPE_AT = 6 };
    if (leader.size < TYPE_AT + 2)
        return;
    pm_slice type = pm_translate_name("am,ac,ad=book as,ai=serial aa,ab=article",
                                      pm_slice_at(leader.data + TYPE_AT, 2));
    if (type.size == 0)
        type = pm_translate_name("t=manuscript c,d=score e,f=map g=video i,j=sound k=image "
                                 "m=software o,p=mixed r=object z=authority u,v,x,y=holdings",
                                 pm_slice_at(leader.data + TYPE_AT, 1));
    pm_describe(record->description, "type", type);
}

/* The date is transcribed, and may be of another calendar or be corrected within itself. */
static void add_fixed_values(marc_record *record)
{
    pm_description *description = record->description;
    pm_describe(description, "language", pm_slice_of(record->language));
    pm_slice date = pm_described(description, "date");
    pm_slice year = pm_year_in(date);
    bool is_plausible = year.size > 0 && pm_slice_compare(year, pm_slice_of("2100")) < 0;
    if (!is_plausible || memmem(date.data, date.size, record->year, 4))
        pm_describe(description, "year", pm_slice_of(record->year));
}

void pm_marc_place_fields(pm_buffer *fields, const pm_buffer *contents)
{
    pm_marc_field *all = PM_ITEMS(pm_marc_field, fields);
    for (size_t i = 0, at = 0; i < PM_COUNT(pm_marc_field, fields); at += all[i++].content.size)
        all[i].content.data = pm_buffer_slice(contents).data + at;
}

void pm_describe_marc(pm_description *description, pm_slice leader, const pm_marc_field *fields,
                      size_t count)
{
    bool has_title = false;
    marc_record record = {.description = description};
    for (size_t i = 0; i < count; i++) {
        has_title |= memcmp(fields[i].tag, "245", 3) == 0;
        record.is_unimarc |= memcmp(fields[i].tag, "200", 3) == 0;
    }
    record.is_unimarc &= !has_title;
    for (size_t i = 0; i < count; i++)
        add_field(&record, fields[i].tag, fields[i].content);
    add_leader(&record, leader);
    add_fixed_values(&record);
}
