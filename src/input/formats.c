#include "input/formats.h"

#include <strings.h>

/* Of two that recognise a document equally well, the earlier has it. */
static const pm_format *const formats[] = {
    &pm_warc_format,     &pm_sequence_format,   &pm_pdf_format,  &pm_marc_format,
    &pm_unknown_format,  &pm_epub_format,       &pm_docx_format, &pm_odt_format,
    &pm_gzip_format,     &pm_compressed_format, &pm_zip_format,  &pm_tar_format,
    &pm_mrk_format,      &pm_endnote_format,    &pm_wos_format,  &pm_medline_format,
    &pm_ris_format,      &pm_bibtex_format,     &pm_trec_format, &pm_catalogue_format,
    &pm_json_format,     &pm_jsonl_format,      &pm_html_format, &pm_csv_format,
    &pm_markdown_format, &pm_xml_format,        &pm_text_format,
};

static bool is_listed(pm_slice word, const char *list)
{
    while (word.size > 0 && list && *list) {
        size_t size = strcspn(list, ", ");
        if (size == word.size && strncasecmp(list, (const char *)word.data, size) == 0)
            return true;
        list += size + strspn(list + size, ", ");
    }
    return false;
}

const pm_format *pm_format_named(pm_slice name)
{
    for (size_t i = 0; i < PM_LENGTH(formats); i++) {
        if (is_listed(name, formats[i]->name) || is_listed(name, formats[i]->extensions))
            return formats[i];
    }
    return NULL;
}

void pm_list_formats(pm_buffer *names)
{
    for (size_t i = 0; i < PM_LENGTH(formats); i++) {
        if (formats[i]->name)
            pm_buffer_printf(names, "%s%s", i ? ", " : "", formats[i]->name);
    }
}

bool pm_has_extension(const pm_document *document, const char *extensions)
{
    pm_slice name = document->file_name;
    const uint8_t *dot = memrchr(name.data, '.', name.size);
    return dot && is_listed(pm_slice_from(name, (size_t)(dot + 1 - name.data)), extensions);
}

/* A format that the user names is that of what the containers hold. */
static const pm_format *best_format(const pm_document *document, pm_slice head)
{
    const pm_format *named = document->options->format;
    named = named && named->enter && document->depth > 0 ? NULL : named;
    const pm_format *by_extension = NULL;
    const pm_format *likely = NULL;
    for (size_t i = 0; i < PM_LENGTH(formats); i++) {
        const pm_format *format = formats[i];
        if (named && format != named && !format->enter && !(format->traits & PM_FORMAT_ENCLOSES))
            continue;
        pm_likeness likeness = format->recognise ? format->recognise(document, head) : PM_UNLIKE;
        if (likeness == PM_CERTAIN)
            return format;
        likely = !likely && likeness == PM_LIKELY ? format : likely;
        if (!by_extension && pm_has_extension(document, format->extensions))
            by_extension = format;
    }
    if (named)
        return named;
    return by_extension ? by_extension : likely;
}

int pm_choose_format(pm_document *document, pm_error *err)
{
    const pm_content *content = &document->content;
    pm_slice head = pm_slice_at(content->bytes.data, PM_MIN(content->bytes.size, PM_HEAD_SIZE));
    pm_buffer decoded = {0};
    /* Bytes that do not convert are for the reader to complain of. */
    if (content->encoding && strcasecmp(content->encoding, "UTF-8") != 0) {
        pm_charset_convert(head, content->encoding, pm_append_text, &decoded, NULL);
        head = decoded.size ? pm_buffer_slice(&decoded) : head;
    }
    if (pm_slice_starts(head, PM_BYTE_ORDER_MARK))
        head = pm_slice_from(head, PM_BYTE_ORDER_MARK.size);
    document->format = best_format(document, head);
    int rc = decoded.failed ? pm_fail_memory(err) : 0;
    pm_buffer_free(&decoded);
    return rc;
}
