#include "input/lines.h"
#include "input/schemas.h"

/* An element with others in it gives a value for each of those that has text. */
void pm_describe_dublin_core(pm_description *description, pm_element *element)
{
    pm_slice name = pm_translate_name(
        "creator=author description=abstract issued,created=date id,_id=original_id "
        "alternative=alternative_title tableOfContents=contents",
        element->name);
    pm_slice role = pm_element_attribute(element, "role");
    if (pm_is_word(name, "author") && pm_is_word(role, "edt"))
        name = pm_slice_of("editor");
    bool is_prose = pm_is_word(name, "abstract") || pm_is_word(element->name, "title");
    for (size_t at = 0; at < (is_prose ? 1 : element->span); at++) {
        pm_slice text = pm_element_text(&element[at]);
        text = text.size ? text : pm_element_attribute(&element[at], "resource");
        if ((element[at].span > 1 && !is_prose) ||
            (pm_element_is(element, "date") && pm_has_recent_value(description, "date", text)))
            continue;
        if (pm_element_is(element, "identifier")) {
            pm_describe_identifier(description, "identifier", text);
        } else {
            pm_write_bytes(&description->text, text);
            pm_close_value(description, name.size ? name : element->name);
        }
    }
}
