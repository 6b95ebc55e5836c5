/* WARC and WET: a record for each captured document, under its address. The newest capture wins. */
#include "archive/http.h"
#include "archive/warc.h"
#include "input/enclosed.h"
#include "input/formats.h"
#include "input/json.h"
#include "input/lines.h"
#include "input/page.h"
#include "input/unpacker.h"
#include "text/fold.h"

#include <stdio.h>

typedef struct {
    pm_warc_reader records;
    pm_http_decoder decoder;
} warc_reader;

/* One that is gzipped as a whole is left to the reader of gzip, which hands it back. */
static pm_likeness recognise(const pm_document *document, pm_slice head)
{
    (void)head;
    pm_slice start = document->content.bytes;
    start.size = PM_MIN(start.size, PM_HEAD_SIZE);
    pm_warc_layout layout = pm_warc_layout_of(start);
    return layout == PM_WARC_PLAIN || layout == PM_WARC_MEMBERS ? PM_CERTAIN : PM_UNLIKE;
}

static int cut_records(pm_portion *portion, pm_error *err)
{
    pm_slice file = portion->document->content.bytes;
    size_t *start = portion->document->state;
    if (*start == file.size)
        return 0;
    if (pm_expansion_add(portion->document->expansion, 0, err) < 0)
        return PM_ELIMIT;
    size_t wanted = PM_MIN(*start + portion->document->options->portion_size + 1, file.size);
    size_t end = pm_warc_boundary(file, *start, wanted);
    portion->bytes = pm_slice_at(file.data + *start, end - *start);
    *start = end;
    return 1;
}

/* Servers know no better type for a table than text, or a spreadsheet's. */
static bool is_table(pm_slice media_type, pm_slice address)
{
    pm_slice path = pm_take_until(&address, '?');
    pm_slice extension = pm_slice_from(path, path.size - PM_MIN(path.size, strlen(".csv")));
    return (pm_is_word(extension, ".csv") || pm_is_word(extension, ".tsv")) &&
           (media_type.size == 0 || pm_is_word(media_type, "text/plain") ||
            pm_is_word(media_type, "application/octet-stream") ||
            pm_is_word(media_type, "application/vnd.ms-excel"));
}

/* Scripts, styles and feeds are text, but no documents. A vague type is left to the body. */
static const pm_format *format_of(const pm_http_response *response, pm_slice address,
                                  bool is_decoded)
{
    static const struct {
        const char *type;
        const pm_format *format;
    } types[] = {{"text/html", &pm_html_format},
                 {"application/xhtml+xml", &pm_html_format},
                 {"text/plain", &pm_text_format},
                 {"text/markdown", &pm_markdown_format},
                 {"text/csv", &pm_csv_format},
                 {"application/csv", &pm_csv_format},
                 {"text/tab-separated-values", &pm_csv_format},
                 {"application/zip", &pm_zip_format},
                 {"application/x-zip-compressed", &pm_zip_format},
                 {"application/pdf", &pm_pdf_format},
                 {"application/epub+zip", &pm_epub_format},
                 {"application/vnd.oasis.opendocument.text", &pm_odt_format},
                 {"application/vnd.openxmlformats-officedocument.wordprocessingml.document",
                  &pm_docx_format}};
    if (is_table(response->media_type, address))
        return &pm_csv_format;
    for (size_t i = 0; i < PM_LENGTH(types); i++) {
        if (pm_is_word(response->media_type, types[i].type))
            return types[i].format;
    }
    if (response->media_type.size && !pm_is_word(response->media_type, "application/octet-stream"))
        return NULL;
    if (!is_decoded || pm_looks_like_page(response->body))
        return &pm_html_format;
    if (pm_is_zip(response->body))
        return &pm_zip_format;
    return pm_slice_starts(response->body, pm_slice_of("%PDF-")) ? &pm_pdf_format : NULL;
}

/* Returns 1 with a document, 0 with the reason in `why` if there is none, or an error. */
static int open_capture(pm_http_response *response, warc_reader *r, const pm_warc_record *record,
                        pm_error *why)
{
    *response = (pm_http_response){200, .media_type = pm_media_type(record->content_type),
                                   .charset = pm_media_charset(record->content_type),
                                   .body = record->block};
    int rc = record->holds_http ? pm_http_parse(response, record->block, why) : 0;
    response->is_partial |= record->is_truncated;
    if (rc == 0 && response->status != 200 && response->status != 203)
        return pm_fail(why, 0, "skipped: HTTP status %u", response->status);
    if (rc == 0 && record->holds_http && format_of(response, record->target, false))
        rc = pm_http_decode(response, &r->decoder, PM_PAGE_LIMIT, why);
    if (rc < 0)
        return rc;
    return format_of(response, record->target, true)
               ? 1
               : pm_fail(why, 0,
                         "skipped: not served as a page, text, CSV, PDF, EPUB, DOCX, ODT or zip");
}

static int read_capture(pm_reading *reading, const pm_warc_record *record, pm_error *err)
{
    pm_http_response response;
    int rc = open_capture(&response, reading->worker, record, err);
    if (rc == PM_ENOMEM)
        return rc;
    if (rc <= 0 || response.is_partial)
        pm_report_enclosed(reading, record->target,
                           rc < 0    ? PM_REJECTED
                           : rc == 0 ? PM_SKIPPED
                                     : PM_NOTED,
                           rc <= 0 ? err->message : "only its start was captured");
    if (rc <= 0)
        return 0;
    pm_read_options options = *reading->portion->document->options;
    options.format = format_of(&response, record->target, true);
    options.charset = response.charset;
    char charset[PM_CHARSET_NAME_SIZE];
    snprintf(charset, sizeof charset, "%.*s", PM_SLICE_ARGS(response.charset));
    if (!(options.format->traits & PM_FORMAT_RAW) && !options.encoding &&
        !pm_is_utf8((const char *)response.body.data, response.body.size) &&
        pm_charset_exists(charset))
        options.encoding = charset;
    /* A page is better than the text that was made from it, which has the same date. */
    pm_enclosed capture = {record->target, response.body, &options,
                           PM_MAX(record->time, 2) - (record->type == PM_WARC_CONVERSION),
                           record->time && pm_is_ascii(record->date) ? record->date
                                                                     : pm_slice_of(NULL)};
    return pm_read_enclosed(reading, &capture, err);
}

static int read_records(pm_reading *reading, const pm_portion *portion, pm_error *err)
{
    warc_reader *r = reading->worker;
    pm_slice file = portion->document->content.bytes;
    size_t start = (size_t)(portion->bytes.data - file.data);
    pm_warc_start(&r->records, file, start, start + portion->bytes.size);
    pm_expansion *account = portion->document->expansion;
    r->records.decompressor.account = r->decoder.decompressor.account = account;
    pm_warc_record record;
    int rc;
    while ((rc = pm_warc_next(&record, &r->records, err)) != 0 && rc != PM_ENOMEM) {
        if (pm_expansion_add(account, 0, err) < 0)
            return PM_ELIMIT;
        bool is_capture =
            rc > 0 && (record.type == PM_WARC_RESPONSE || record.type == PM_WARC_RESOURCE ||
                       record.type == PM_WARC_CONVERSION);
        if (is_capture && record.target.size == 0)
            rc = pm_fail(err, PM_EINVAL, "the record has no WARC-Target-URI");
        if (rc < 0)
            pm_reject_at_byte(reading, record.offset, err);
        else if (is_capture && !pm_starts_with_word(record.target, "metadata:") &&
                 (rc = read_capture(reading, &record, err)) < 0)
            break;
    }
    return rc < 0 ? rc : pm_expansion_add(account, 0, err);
}

static void free_warc_reader(void *worker)
{
    warc_reader *r = worker;
    pm_warc_reader_free(&r->records);
    pm_http_decoder_free(&r->decoder);
}

const pm_format pm_warc_format = {.name = "warc",
                                  .extensions = "warc wet wat",
                                  .unit = "record",
                                  .traits = PM_FORMAT_RAW | PM_FORMAT_ENCLOSES,
                                  .recognise = recognise,
                                  .state_size = sizeof(size_t),
                                  .cut = cut_records,
                                  .worker_size = sizeof(warc_reader),
                                  .read = read_records,
                                  .free_worker = free_warc_reader};
