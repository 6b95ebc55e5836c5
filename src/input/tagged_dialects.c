/* RIS, PubMed's MEDLINE text, EndNote's tagged export, and the plain text of Web of Science. */
#include "input/formats.h"
#include "input/lines.h"
#include "input/tagged.h"
#include "text/characters.h"

/* How many bytes at the start of a line could be a tag, such as AU or T2. */
static size_t tag_size(pm_slice line, size_t longest)
{
    size_t size = 0;
    while (size < PM_MIN(line.size, longest) &&
           ((line.data[size] >= 'A' && line.data[size] <= 'Z') ||
            (size > 0 && pm_is_digit(line.data[size]))))
        size++;
    return size;
}

/* Leaves what follows `end` in the line, if white space or nothing does, and returns the tag. */
static pm_slice take_tag_before(pm_slice *line, pm_slice tag, size_t end)
{
    if (end < line->size && !pm_space_at(*line, end))
        return pm_slice_of(NULL);
    *line = pm_slice_from(*line, pm_skip_space(*line, end));
    return tag;
}

static pm_slice take_dashed_tag(pm_slice *line, size_t longest)
{
    *line = pm_tidy_line(*line);
    size_t size = tag_size(*line, longest);
    size_t dash = pm_skip_space(*line, size);
    size_t end =
        dash + (pm_byte_at(*line, dash) == '-'                                  ? 1
                : pm_slice_starts(pm_slice_from(*line, dash), pm_slice_of("–")) ? strlen("–")
                                                                                : 0);
    return size < 2 || dash < 3 || end == dash
               ? pm_slice_of(NULL)
               : take_tag_before(line, pm_slice_at(line->data, size), end);
}

static bool has_tag(pm_slice rest, pm_slice (*take_tag)(pm_slice *line), const char *tag)
{
    pm_slice line = pm_take_line(&rest);
    return pm_is_word(take_tag(&line), tag);
}

static pm_slice skip_blank(pm_slice head)
{
    return pm_slice_from(head, pm_skip_space(head, 0));
}

/* Lines may still end with CR alone while a format is being told. */
static pm_slice after_first_line(pm_slice head)
{
    pm_slice line = pm_take_line(&(pm_slice){head.data, head.size});
    return skip_blank(pm_slice_from(head, pm_take_until(&line, '\r').size));
}

static void describe_standard_numbers(pm_description *description, pm_slice list)
{
    enum { ISSN_DIGITS = 8 };
    while (list.size > 0) {
        pm_slice line = pm_take_line(&list);
        for (pm_slice number; line.size > 0;) {
            number = pm_take_until(&line, ';');
            size_t digits = 0;
            for (size_t at = 0; at < number.size && number.data[at] != ','; at++)
                digits += pm_is_digit(number.data[at]);
            pm_describe(description, digits > ISSN_DIGITS ? "isbn" : "issn", number);
        }
    }
}

/* RIS: "TI  - The hive" */

static pm_slice take_ris_tag(pm_slice *line)
{
    return take_dashed_tag(line, 2);
}

static bool starts_ris(pm_slice rest)
{
    return has_tag(rest, take_ris_tag, "TY");
}

static bool ends_ris(pm_slice rest)
{
    return has_tag(rest, take_ris_tag, "ER");
}

static bool take_special_ris(pm_tagged_record *r, pm_slice tag, pm_slice value)
{
    pm_description *description = &r->description;
    if (pm_is_word(tag, "TY")) {
        r->is_article = pm_translate_name("JOUR,EJOUR,JFULL,MGZN,NEWS,INPR=article", value).size;
        return pm_is_word(value, "GEN");
    }
    if (pm_is_word(tag, "SN"))
        describe_standard_numbers(description, value);
    else if (pm_is_word(tag, "KW"))
        pm_describe_list(description, "subject", value, '\n');
    else if (pm_is_word(tag, "DO"))
        pm_describe_identifier(description, "doi", value);
    else if (pm_is_word(tag, "T2") && r->is_article)
        pm_describe(description, "journal", value);
    else if (pm_is_word(tag, "PY") && value.size > 4)
        pm_describe(description, "date", value);
    else
        return pm_is_word(tag, "M3") && pm_slice_equal(value, pm_described(description, "type"));
    return true;
}

static const pm_tagged_dialect ris = {
    "TY",
    "ER",
    "TY  - ",
    "ER  -",
    "SP",
    "EP",
    .fields =
        "AU,A1=author KW=subject TI,T1,CT=title AB,N2=abstract PY=year DA,Y1=date UR=url DO=doi "
        "JO,JF=journal VL=volume IS=issue ID=id TY,M3=type N1=note PB=publisher CY,PP=place "
        "LA=language AD=department DB=source A2,ED=editor A3,A4=contributor T2,BT=booktitle "
        "T3=series "
        "ET=edition CN=class J2,JA=journal_abbreviation ST=short_title AN=accession_number",
    .prefix = "ris",
    .take_tag = take_ris_tag,
    .starts_record = starts_ris,
    .take_special = take_special_ris};

/* Some providers put a few lines of their own first. */
static pm_likeness recognise_ris(const pm_document *document, pm_slice head)
{
    enum { PREAMBLE = 512 };
    head = skip_blank(head);
    if (starts_ris(head))
        return PM_CERTAIN;
    pm_slice start = pm_slice_at(head.data, PM_MIN(head.size, PREAMBLE));
    return pm_next_record(start, 0, starts_ris) < start.size &&
                   pm_next_record(head, 0, ends_ris) < head.size &&
                   !pm_has_extension(document, pm_markdown_format.extensions)
               ? PM_CERTAIN
               : PM_UNLIKE;
}

/* MEDLINE: "FAU - Hale, Ann" */

static pm_slice take_medline_tag(pm_slice *line)
{
    enum { INDENT = 6 };
    if (pm_skip_space(*line, 0) < INDENT)
        return take_dashed_tag(line, 4);
    *line = pm_tidy_line(*line);
    return pm_slice_of(NULL);
}

static bool starts_medline(pm_slice rest)
{
    return has_tag(rest, take_medline_tag, "PMID");
}

static bool take_special_medline(pm_tagged_record *r, pm_slice tag, pm_slice value)
{
    (void)tag;
    const pm_slice mark = pm_slice_of(" [doi]");
    if (!pm_slice_ends(value, mark))
        return false;
    value.size -= mark.size;
    if (!pm_slice_equal(value, pm_described(&r->description, "doi")))
        pm_describe(&r->description, "doi", value);
    return true;
}

/* A record names each author in full and again in short, and the short form stays under its tag. */
static const pm_tagged_dialect medline = {
    "PMID",
    .first_line = "PMID- ",
    .fields = "FAU,CN=author AD=author_info MH,OT=subject PMID=id TI,BTI=title AB=abstract DP=date "
              "JT=journal TA=journal_abbreviation VI=volume IP=issue PG=pages LA=language PT=type "
              "IS=issn "
              "ISBN=isbn PB=publisher PL=place FED=editor",
    .prefix = "medline",
    .take_tag = take_medline_tag,
    .starts_record = starts_medline,
    .take_special = take_special_medline};

static pm_likeness recognise_medline(const pm_document *document, pm_slice head)
{
    (void)document;
    return starts_medline(skip_blank(head)) ? PM_CERTAIN : PM_UNLIKE;
}

/* EndNote: "%T The hive" */

static pm_slice take_endnote_tag(pm_slice *line)
{
    *line = pm_tidy_line(*line);
    uint8_t mark = pm_byte_at(*line, 1);
    return pm_byte_at(*line, 0) == '%' && mark > ' ' && mark < 0x7f
               ? take_tag_before(line, pm_slice_at(line->data + 1, 1), 2)
               : pm_slice_of(NULL);
}

static bool starts_endnote(pm_slice rest)
{
    return has_tag(rest, take_endnote_tag, "0");
}

static bool take_special_endnote(pm_tagged_record *r, pm_slice tag, pm_slice value)
{
    pm_description *description = &r->description;
    if (*tag.data == '0') {
        r->is_article = pm_slice_ends(value, pm_slice_of("Article"));
        return pm_is_word(value, "Generic");
    }
    if (*tag.data == '@')
        describe_standard_numbers(description, value);
    else if (*tag.data == 'K')
        pm_describe_list(description, "subject", value,
                         memchr(value.data, '\n', value.size) ? '\n' : ';');
    else if (*tag.data == 'R')
        pm_describe_identifier(description, "doi", value);
    else if (*tag.data == 'B' && r->is_article)
        pm_describe(description, "journal", value);
    else
        return *tag.data == '9' && pm_slice_equal(value, pm_described(description, "type"));
    return true;
}

static const pm_tagged_dialect endnote = {
    "0",
    .first_line = "%0 ",
    .fields = "A=author T=title X=abstract D=year 8=date U=url J=journal V=volume N=issue P=pages "
              "0,9=type Z=note I=publisher C=place G=language +=department ~=source E=editor "
              "Y,?=contributor B=booktitle S=series 7=edition L=class !=short_title "
              "M=accession_number F=label",
    .prefix = "endnote",
    .take_tag = take_endnote_tag,
    .starts_record = starts_endnote,
    .take_special = take_special_endnote};

static pm_likeness recognise_endnote(const pm_document *document, pm_slice head)
{
    (void)document;
    head = skip_blank(head);
    pm_slice second = after_first_line(head); /* a comment of TeX may start so too */
    return starts_endnote(head) && take_endnote_tag(&second).size > 0 ? PM_CERTAIN : PM_UNLIKE;
}

/* Web of Science: "TI The hive", with further lines indented */

static pm_slice take_wos_tag(pm_slice *line)
{
    bool is_indented = pm_space_at(*line, 0);
    *line = pm_tidy_line(*line);
    return is_indented || tag_size(*line, 2) < 2
               ? pm_slice_of(NULL)
               : take_tag_before(line, pm_slice_at(line->data, 2), 2);
}

static bool starts_wos(pm_slice rest)
{
    return has_tag(rest, take_wos_tag, "PT");
}

static bool take_special_wos(pm_tagged_record *r, pm_slice tag, pm_slice value)
{
    static const char *const lists[][3] = {{"AF", "author", "\n"}, {"CA", "author", "\n"},
                                           {"BE", "editor", "\n"}, {"DE", "subject", ";"},
                                           {"ID", "subject", ";"}, {"C1", "author_info", "\n"},
                                           {"BN", "isbn", ";"},    {"CR", "references", "\n"}};
    for (size_t i = 0; i < PM_LENGTH(lists); i++) {
        if (pm_is_word(tag, lists[i][0])) {
            pm_describe_list(&r->description, lists[i][1], value, *lists[i][2]);
            r->reserve.size = pm_is_word(tag, "AF") ? 0 : r->reserve.size;
            return true;
        }
    }
    r->is_article |= pm_is_word(tag, "PT") && pm_is_word(value, "J");
    if (pm_is_word(tag, "AU")) {
        pm_buffer_printf(&r->reserve, "%.*s\n", PM_SLICE_ARGS(value));
        pm_describe_list(&r->description, "wos_AU", value, '\n');
        return true;
    }
    bool is_journal = pm_is_word(tag, "SO") && r->is_article;
    if (is_journal)
        pm_describe(&r->description, "journal", value);
    return is_journal;
}

/* Older records have only the short names, which stay under their tag in any case. */
static void finish_wos(pm_tagged_record *r)
{
    pm_describe_list(&r->description, "author", pm_buffer_slice(&r->reserve), '\n');
}

static const pm_tagged_dialect wos = {
    "PT",
    "ER",
    "PT ",
    "ER",
    "BP",
    "EP",
    "FN,VR,EF=file",
    "UT=id TI=title AB=abstract PY=year PD=month DI=doi SO=booktitle SE=series VL=volume IS=issue "
    "DT=type LA=language PU=publisher PI=place SN,EI=issn JI=journal_abbreviation",
    "wos",
    take_wos_tag,
    starts_wos,
    take_special_wos,
    finish_wos};

static pm_likeness recognise_wos(const pm_document *document, pm_slice head)
{
    (void)document;
    head = skip_blank(head);
    return has_tag(head, take_wos_tag, "FN") && has_tag(after_first_line(head), take_wos_tag, "VR")
               ? PM_CERTAIN
               : PM_UNLIKE;
}

static int open_tagged(pm_document *document, pm_error *err)
{
    const pm_format *format = document->format;
    return pm_tagged_open(document,
                          format == &pm_ris_format       ? &ris
                          : format == &pm_medline_format ? &medline
                          : format == &pm_endnote_format ? &endnote
                                                         : &wos,
                          err);
}

#define TAGGED_READER                                                                              \
    .unit = "line", .state_size = sizeof(pm_tagged_file), .open = open_tagged,                     \
    .cut = pm_tagged_cut, .worker_size = sizeof(pm_tagged_worker), .read = pm_tagged_read,         \
    .free_worker = pm_tagged_worker_free

const pm_format pm_ris_format = {"ris", "ris", .recognise = recognise_ris, TAGGED_READER};
const pm_format pm_medline_format = {"medline", "nbib", .recognise = recognise_medline,
                                     TAGGED_READER};
const pm_format pm_endnote_format = {"endnote", "enw", .recognise = recognise_endnote,
                                     TAGGED_READER};
const pm_format pm_wos_format = {"wos", "ciw isi", .recognise = recognise_wos, TAGGED_READER};
