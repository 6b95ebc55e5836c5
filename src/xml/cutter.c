#include "xml/cutter.h"

#include "xml/names.h"

enum { MOST_REPEATED = 16 }; /* bytes of its context for each of a piece */

#define PIECE_NUMBERS(p) &(p)->from, &(p)->to, &(p)->prolog_size, &(p)->inherited, &(p)->open

static size_t end_of(pm_slice text, size_t at, const char *ending)
{
    const uint8_t *found = memmem(text.data + at, text.size - at, ending, strlen(ending));
    return found ? (size_t)(found - text.data) + strlen(ending) : text.size;
}

/* A DOCTYPE ends at its `[`: each of its declarations is then markup of its own. */
PM_INLINE size_t end_of_tag(pm_slice text, size_t at)
{
    for (; at < text.size; at++) {
        uint8_t byte = text.data[at];
        if (byte == '>' || byte == '[')
            return at + 1;
        if (byte == '"' || byte == '\'') {
            const uint8_t *closing = memchr(text.data + at + 1, byte, text.size - at - 1);
            at = closing ? (size_t)(closing - text.data) : text.size - 1;
        }
    }
    return text.size;
}

static size_t end_of_other_markup(pm_slice text, size_t at)
{
    pm_slice rest = pm_slice_from(text, at);
    return pm_slice_starts(rest, pm_slice_of("<?"))          ? end_of(text, at + 2, "?>")
           : pm_slice_starts(rest, pm_slice_of("<!--"))      ? end_of(text, at + 4, "-->")
           : pm_slice_starts(rest, pm_slice_of("<![CDATA[")) ? end_of(text, at, "]]>")
                                                             : end_of_tag(text, at);
}

static pm_slice name_in(pm_slice tag)
{
    size_t size = 1;
    while (size < tag.size && !pm_xml_is_space(tag.data[size]) && tag.data[size] != '>' &&
           tag.data[size] != '/')
        size++;
    return pm_slice_at(tag.data + 1, size - 1);
}

/* The search for one cut. */
typedef struct {
    size_t from, size;
    size_t last_end; /* of markup */
    bool after_element;
    size_t least_depth;
} search;

/* A cut waits a while for a place between elements, where it parts no word or phrase,
 * and for one as shallow as any that it has lately passed. */
static bool is_good_cut(search *s, const pm_xml_cutter *c, pm_slice tag, size_t depth)
{
    size_t at = (size_t)(tag.data - c->text.data);
    size_t taken = at - s->from;
    if (taken < s->size / 2 || taken == 0 || depth == 0 || c->whole_depth > 0)
        return false;
    bool follows_space = pm_xml_is_space(tag.data[-1]);
    bool is_between = pm_slice_skip(c->text, s->last_end, " \t\r\n") == at &&
                      (follows_space || (s->after_element && !pm_xml_is_styling(name_in(tag))));
    s->least_depth = is_between ? PM_MIN(s->least_depth, depth) : s->least_depth;
    if (taken < s->size)
        return false;
    if (is_between)
        return depth == s->least_depth || taken / 2 >= s->size;
    return taken / 4 >= s->size && (follows_space || !pm_xml_is_styling(name_in(tag)));
}

/* Returns where the piece ends. */
static size_t scan(pm_xml_cutter *c, size_t size)
{
    pm_slice text = c->text;
    search s = {c->at, size, c->at, false, SIZE_MAX};
    for (const uint8_t *found;
         (found = memchr(text.data + s.last_end, '<', text.size - s.last_end));) {
        size_t at = (size_t)(found - text.data);
        size_t depth = PM_COUNT(pm_slice, &c->open);
        bool is_other = found[1] == '!' || found[1] == '?';
        pm_slice tag = {found,
                        (is_other ? end_of_other_markup(text, at) : end_of_tag(text, at)) - at};
        bool is_empty = tag.size > 2 && tag.data[tag.size - 2] == '/';
        if (found[1] == '/' ? depth == 0 : depth > PM_XML_DEPTH_LIMIT)
            break;
        if (found[1] == '/') {
            c->open.size -= sizeof tag;
            c->whole_depth = c->whole_depth == depth ? 0 : c->whole_depth;
        } else if (!is_other) {
            if (is_good_cut(&s, c, tag, depth))
                return at;
            c->prolog_size = depth == 0 ? at : c->prolog_size;
            if (c->whole && !c->whole_depth && pm_xml_name_is_among(name_in(tag), c->whole)) {
                c->whole_depth = is_empty ? 0 : depth + 1;
                c->has_met_whole = true;
            }
            if (!is_empty)
                PM_PUSH(pm_slice, &c->open, tag);
        }
        /* What follows the root belongs to the last piece, where the parser finds any fault. */
        if (c->open.size == 0 && !is_other)
            break;
        s.after_element = !is_other && (is_empty || found[1] == '/');
        s.last_end = at + tag.size;
    }
    return text.size;
}

bool pm_xml_cut(pm_buffer *piece, pm_xml_cutter *cutter, size_t size)
{
    if (cutter->has_ended)
        return false;
    pm_xml_piece p = {cutter->at, .prolog_size = cutter->prolog_size,
                      .inherited = PM_COUNT(pm_slice, &cutter->open)};
    pm_buffer opened = {0};
    for (size_t i = 0; i < p.inherited; i++)
        pm_write_bytes(&opened, PM_ITEMS(pm_slice, &cutter->open)[i]);
    /* Every piece parses these again, which must not come to dominate. */
    size = PM_MAX(size, (p.prolog_size + opened.size) / MOST_REPEATED);
    p.to = cutter->at =
        cutter->text.size - cutter->at > size ? scan(cutter, size) : cutter->text.size;
    cutter->has_ended = p.to == cutter->text.size;
    p.open = cutter->has_ended ? 0 : PM_COUNT(pm_slice, &cutter->open);

    piece->size = 0;
    PM_WRITE_VARINTS(piece, PIECE_NUMBERS(&p));
    pm_write_sized(piece, pm_buffer_slice(&opened));
    for (size_t i = p.open; i-- > 0;)
        pm_buffer_printf(piece, "</%.*s>",
                         PM_SLICE_ARGS(name_in(PM_ITEMS(pm_slice, &cutter->open)[i])));
    piece->failed |= opened.failed || cutter->open.failed;
    pm_buffer_free(&opened);
    return true;
}

void pm_xml_cutter_free(pm_xml_cutter *cutter)
{
    pm_buffer_free(&cutter->open);
}

pm_xml_piece pm_xml_piece_of(pm_slice written)
{
    pm_xml_piece piece;
    pm_reader in = pm_reader_of(written);
    PM_READ_VARINTS(&in, PIECE_NUMBERS(&piece));
    piece.opened = pm_read_sized(&in);
    piece.closers = pm_reader_rest(&in);
    return piece;
}

pm_slice pm_xml_root_name(pm_slice head)
{
    size_t at = pm_slice_skip(head, 0, " \t\r\n");
    while (at + 1 < head.size && head.data[at] == '<' &&
           (head.data[at + 1] == '!' || head.data[at + 1] == '?')) {
        const uint8_t *next = head.data + end_of_other_markup(head, at);
        next = memchr(next, '<', (size_t)(head.data + head.size - next));
        at = next ? (size_t)(next - head.data) : head.size;
    }
    return at < head.size && head.data[at] == '<' ? name_in(pm_slice_from(head, at))
                                                  : pm_slice_at(head.data + at, 0);
}
