/* The table of readers, and the choice among them. */
#ifndef PM_INPUT_FORMATS_H
#define PM_INPUT_FORMATS_H

#include "input/reader.h"

/* How much of a document its format is told from. */
#define PM_HEAD_SIZE (64 * PM_KIB)

extern const pm_format pm_bibtex_format;
extern const pm_format pm_catalogue_format;
extern const pm_format pm_compressed_format;
extern const pm_format pm_csv_format;
extern const pm_format pm_docx_format;
extern const pm_format pm_endnote_format;
extern const pm_format pm_epub_format;
extern const pm_format pm_gzip_format;
extern const pm_format pm_html_format;
extern const pm_format pm_json_format;
extern const pm_format pm_jsonl_format;
extern const pm_format pm_marc_format;
extern const pm_format pm_markdown_format;
extern const pm_format pm_medline_format;
extern const pm_format pm_mrk_format;
extern const pm_format pm_odt_format;
extern const pm_format pm_pdf_format;
extern const pm_format pm_ris_format;
extern const pm_format pm_sequence_format;
extern const pm_format pm_tar_format;
extern const pm_format pm_text_format;
extern const pm_format pm_trec_format;
extern const pm_format pm_unknown_format;
extern const pm_format pm_warc_format;
extern const pm_format pm_wos_format;
extern const pm_format pm_xml_format;
extern const pm_format pm_zip_format;

/* NULL for a name that is no reader's. */
const pm_format *pm_format_named(pm_slice name);

/* Appends the readers' names, with commas between. */
void pm_list_formats(pm_buffer *names);

/* Sets the format of a document whose first bytes have been read; NULL if it is no document. */
int pm_choose_format(pm_document *document, pm_error *err);

/* Whether its extension, in any case, is one of these, which have spaces between. */
bool pm_has_extension(const pm_document *document, const char *extensions);

#endif
