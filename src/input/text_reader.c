/* Plain text: one record, titled after its file. */
#include "input/formats.h"
#include "input/lines.h"
#include "input/readers.h"
#include "text/characters.h"

/* What follows the last stop may be part of the name, as in LGPL-2.1 or "St. Kilda". */
static bool is_extension(pm_slice ending)
{
    enum { USUAL_SIZE = 4 };
    ending = pm_first_part_id(ending);
    bool is_usual = ending.size <= USUAL_SIZE && pm_is_ascii_letter(pm_byte_at(ending, 0));
    for (size_t at = 1; is_usual && at < ending.size; at++)
        is_usual = pm_is_ascii_letter(ending.data[at]) || pm_is_digit(ending.data[at]);
    return is_usual || pm_format_named(ending);
}

pm_slice pm_title_of_file(pm_slice name)
{
    const uint8_t *slash = memrchr(name.data, '/', name.size);
    pm_slice title = slash ? pm_slice_from(name, (size_t)(slash + 1 - name.data)) : name;
    const uint8_t *dot = memrchr(title.data, '.', title.size);
    if (dot && dot > title.data &&
        is_extension(pm_slice_from(title, (size_t)(dot + 1 - title.data))))
        title.size = (size_t)(dot - title.data);
    return title;
}

static pm_likeness recognise(const pm_document *document, pm_slice head)
{
    bool serves_xml = pm_has_extension(document, "dtd ent"); /* and is no document itself */
    return serves_xml || memchr(head.data, '\0', head.size) ? PM_UNLIKE : PM_LIKELY;
}

static int read_text(pm_reading *reading, const pm_portion *portion, pm_error *err)
{
    pm_content *content = &portion->document->content;
    int rc = pm_expect_text(portion->document, err);
    if (rc == 0)
        rc = pm_content_whole_text(content, err);
    if (rc < 0)
        return rc;
    pm_title_after_file(reading);
    pm_draft_add(&reading->draft, pm_slice_of("text"), content->bytes, PM_VALUE_TEXT);
    return pm_emit(reading, (pm_origin){.is_whole = true}, err);
}

const pm_format pm_text_format = {"text", "txt", .recognise = recognise, .read = read_text};
