#include "input/columns.h"

#include "input/description.h"
#include "input/lines.h"

typedef struct {
    const char *heading, *field;
    char separator;
    bool ends_with_stop;
} mapping;

typedef struct {
    const char *signs[2]; /* headings that tell it */
    const mapping *mappings;
} dialect;

static const mapping zotero[] = {{"Key", .field = "id"},
                                 {"Item Type", .field = "type"},
                                 {"Publication Year", .field = "year"},
                                 {"Author", "author", .separator = ';'},
                                 {"Editor", "editor", .separator = ';'},
                                 {"Publication Title", .field = "journal"},
                                 {"Abstract Note", .field = "abstract"},
                                 {"Num Pages", .field = "pages"},
                                 {"ISBN", "isbn", .separator = ' '},
                                 {"Manual Tags", "subject", .separator = ';'},
                                 {"Automatic Tags", "subject", .separator = ';'},
                                 {"Call Number", .field = "call_number"},
                                 {0}};

static const mapping scopus[] = {{"EID", .field = "id"},
                                 {"Authors", "author", .separator = ';'},
                                 {"Editors", "editor", .separator = ';'},
                                 {"Source title", .field = "journal"},
                                 {"Link", .field = "url"},
                                 {"Affiliations", "author_info", .separator = ';'},
                                 {"Author Keywords", "subject", .separator = ';'},
                                 {"Index Keywords", "subject", .separator = ';'},
                                 {"Page count", .field = "pages"},
                                 {"ISBN", "isbn", .separator = ';'},
                                 {"Language of Original Document", "language", .separator = ';'},
                                 {"Document Type", .field = "type"},
                                 {0}};

static const mapping pubmed[] = {{"PMID", .field = "id"},
                                 {"Authors", "author", ',', true},
                                 {"Journal/Book", .field = "journal"},
                                 {"Publication Year", .field = "year"},
                                 {0}};

/* Its ID, which holds keywords, has to give way first. */
static const mapping web_of_science[] = {{"ID", "subject", .separator = ';'},
                                         {"UT", .field = "id"},
                                         {"AF", "author", .separator = ';'},
                                         {"BE", "editor", .separator = ';'},
                                         {"TI", .field = "title"},
                                         {"SO", .field = "journal"},
                                         {"AB", .field = "abstract"},
                                         {"PY", .field = "year"},
                                         {"DE", "subject", .separator = ';'},
                                         {"DT", .field = "type"},
                                         {"LA", .field = "language"},
                                         {"PU", .field = "publisher"},
                                         {"DI", .field = "doi"},
                                         {"SN", .field = "issn"},
                                         {"BN", "isbn", .separator = ';'},
                                         {"VL", .field = "volume"},
                                         {"IS", .field = "issue"},
                                         {0}};

static const mapping spreadsheet[] = {{"Authors", "author", .separator = ';'},
                                      {"Author(s)", "author", .separator = ';'},
                                      {"Publication Year", .field = "year"},
                                      {"Publication Date", .field = "date"},
                                      {0}};

static const dialect dialects[] = {{{"Item Type", "Publication Title"}, zotero},
                                   {{"Source title", "EID"}, scopus},
                                   {{"PMID", "Journal/Book"}, pubmed},
                                   {{"PT", "UT"}, web_of_science}};

static bool has_column(const pm_column *columns, size_t count, const char *heading)
{
    for (size_t i = 0; i < count; i++) {
        if (pm_is_word(columns[i].name, heading))
            return true;
    }
    return false;
}

bool pm_is_common_heading(pm_slice cell)
{
    static const char headings[] =
        "id,key,code,name,field,type,value,title,author,authors,creator,editor,year,date,publisher,"
        "isbn,issn,doi,url,subject,class,language,pages,text,abstract,description,notes,"
        "titel,autor,jahr,verlag,titre,auteur,année,éditeur,título,año,titolo,autore,anno=heading";
    return pm_translate_name(headings, pm_slice_trim(cell)).size > 0;
}

bool pm_columns_are_own(const pm_column *columns, size_t count)
{
    return has_column(columns, count, "source_file") && has_column(columns, count, "loaded_at");
}

void pm_columns_map(pm_column *columns, size_t count)
{
    const dialect *known = NULL;
    for (size_t i = 0; !known && i < PM_LENGTH(dialects); i++) {
        if (has_column(columns, count, dialects[i].signs[0]) &&
            has_column(columns, count, dialects[i].signs[1]))
            known = &dialects[i];
    }
    for (const mapping *rule = known ? known->mappings : spreadsheet; rule->heading; rule++) {
        /* A column that the user has given the field's name keeps it to itself. */
        if ((!known || strcmp(rule->field, "id") == 0) && has_column(columns, count, rule->field))
            continue;
        for (pm_column *column = columns; column < columns + count; column++) {
            if (pm_is_word(column->name, rule->heading))
                *column =
                    (pm_column){pm_slice_of(rule->field), rule->separator, rule->ends_with_stop};
        }
    }
}

void pm_column_add(pm_draft *draft, const pm_column *column, pm_slice cell)
{
    if (!column->separator) {
        pm_draft_add(draft, column->name, cell, PM_VALUE_TEXT);
        return;
    }
    cell.size -= column->ends_with_stop && pm_slice_ends(cell, pm_slice_of("."));
    while (cell.size > 0) {
        pm_slice value = pm_slice_trim(pm_take_until(&cell, column->separator));
        if (value.size > 0)
            pm_draft_add(draft, column->name, value, PM_VALUE_TEXT);
    }
}
