#include "library/xml_hits.h"

#include "elements/sight.h"
#include "query/snippet.h"
#include "team/funnel.h"
#include "xml/flow.h"

#include <stdlib.h>

/* A snippet is sought in this much of an element. */
#define SNIPPET_SOURCE (256 * PM_KIB)

size_t pm_xml_hits_size(const pm_xml_hits *hits)
{
    size_t kept = hits->is_gathered ? PM_COUNT(size_t, &hits->starts)
                                    : PM_COUNT(pm_element, &hits->found.kept);
    return kept - PM_MIN(hits->offset, kept);
}

uint64_t pm_xml_hits_total(const pm_xml_hits *hits)
{
    return hits->found.total;
}

const char *pm_xml_hits_hint(const pm_xml_hits *hits)
{
    return hits->query.words.hint.size ? (const char *)hits->query.words.hint.data : NULL;
}

void pm_xml_hits_free(pm_xml_hits *hits)
{
    if (!hits)
        return;
    pm_searcher_release(hits->searcher);
    pm_query_free(&hits->query.words);
    PM_FREE_BUFFERS(&hits->found.kept, &hits->described, &hits->starts);
    free(hits);
}

static int look_at(pm_sight *sight, const pm_xml_hits *hits, size_t index, pm_error *err)
{
    sight->library = hits->searcher->snapshot;
    sight->atlas = hits->atlas;
    return pm_sight_open(sight, PM_ITEMS(pm_element, &hits->found.kept)[index])
               ? 0
               : pm_fail(err, PM_ECORRUPT, "%s: the library is damaged, in an XML outline",
                         pm_store_home(sight->library->store)->path);
}

static void read_range(const pm_sight *sight, pm_buffer *out, pm_range range, size_t limit)
{
    pm_sight_read(sight, out, range.start, range.start + PM_MIN(range.end - range.start, limit));
    if (range.end - range.start > limit && out->size > 0)
        out->size = pm_char_boundary(pm_buffer_slice(out), out->size - 1);
}

static pm_range text_of(const pm_sight *sight)
{
    return (pm_range){pm_node_at(&sight->outline, sight->at.node, PM_NODE_TEXT_FROM),
                      pm_node_at(&sight->outline, sight->at.node, PM_NODE_TEXT_TO)};
}

/* A joint before the element's first letter is not its own. */
static pm_slice without_joint(const pm_buffer *text)
{
    pm_slice all = pm_buffer_slice(text);
    return pm_slice_from(all, pm_slice_starts(all, PM_WORD_JOINT) ? PM_WORD_JOINT.size : 0);
}

static void write_value(pm_buffer *value, pm_sight sight)
{
    pm_buffer text = {0};
    do
        read_range(&sight, &text, text_of(&sight), SIZE_MAX);
    while (pm_node_is_open(&sight.outline, sight.at.node) && pm_sight_follow(&sight));
    pm_write_collapsed(value, without_joint(&text));
    value->failed |= text.failed;
    pm_buffer_free(&text);
}

/* The attributes serve only where the text shows less. */
static int write_snippet(pm_buffer *snippet, pm_buffer *matches, const pm_sight *sight,
                         const pm_query *words, pm_error *err)
{
    pm_buffer text = {0};
    pm_buffer attributes = {0};
    read_range(sight, &text, text_of(sight), SNIPPET_SOURCE);
    read_range(
        sight, &attributes,
        pm_sight_attributes(sight, sight->at.node, pm_node_last(&sight->outline, sight->at.node)),
        SNIPPET_SOURCE);
    const pm_value values[] = {
        {"text", (const char *)without_joint(&text).data, without_joint(&text).size, PM_VALUE_TEXT},
        {"attributes", (const char *)pm_buffer_slice(&attributes).data, attributes.size,
         PM_VALUE_TEXT}};
    int rc = text.failed || attributes.failed
                 ? pm_fail_memory(err)
                 : pm_make_snippet(snippet, matches, &(size_t){0}, words,
                                   sight->library->manifest.language,
                                   &(pm_record){"", values, PM_LENGTH(values)}, err);
    PM_FREE_BUFFERS(&text, &attributes);
    return rc;
}

/* Appends a node with its label and score alone, and then its matches, id, path and text. */
static int describe(pm_buffer *out, const pm_xml_hits *hits, size_t index, pm_error *err)
{
    pm_sight sight;
    int rc = look_at(&sight, hits, index, err);
    if (rc < 0)
        return rc;
    pm_buffer id = {0}, path = {0}, text = {0}, matches = {0};
    pm_element_label label = pm_sight_label(sight, &path);
    pm_sight_id(&sight, &id);
    if (hits->lists_values)
        write_value(&text, sight);
    else
        rc = write_snippet(&text, &matches, &sight, &hits->query.words, err);
    PM_PUSH(pm_xml_node, out,
            {.seq = label.seq, label.end, label.parent, label.depth, sight.at.score});
    pm_buffer *parts[] = {&matches, &id, &path, &text};
    for (size_t i = 0; i < PM_LENGTH(parts); i++) {
        pm_write_sized(out, pm_buffer_slice(parts[i]));
        out->failed |= parts[i]->failed;
        pm_buffer_free(parts[i]);
    }
    return rc < 0 ? rc : out->failed ? pm_fail_memory(err) : pm_snapshot_status(sight.library, err);
}

typedef struct {
    pm_slice node, matches, id, path, text, markup;
} description;

static description read_description(pm_slice bytes)
{
    pm_reader in = pm_reader_of(bytes);
    description d = {.node = pm_read_bytes(&in, sizeof(pm_xml_node))};
    pm_slice *parts[] = {&d.matches, &d.id, &d.path, &d.text, &d.markup};
    for (size_t i = 0; i < PM_LENGTH(parts); i++)
        *parts[i] = pm_read_sized(&in);
    return d;
}

static description gathered_at(const pm_xml_hits *hits, size_t i)
{
    return read_description(pm_slice_from(pm_buffer_slice(&hits->described),
                                          PM_ITEMS(size_t, &hits->starts)[hits->offset + i]));
}

static pm_xml_node *node_of(description d)
{
    pm_xml_node *node =
        malloc(sizeof *node + d.matches.size + d.id.size + d.path.size + d.text.size + 3);
    if (!node)
        return NULL;
    memcpy(node, d.node.data, sizeof *node);
    node->snippet.matches = memcpy(node + 1, d.matches.data, d.matches.size);
    node->snippet.match_count = d.matches.size / sizeof(pm_range);
    char *end = (char *)(node + 1) + d.matches.size;
    node->id = pm_copy_string(&end, d.id);
    node->path = pm_copy_string(&end, d.path);
    node->snippet.text = pm_copy_string(&end, d.text);
    return node;
}

static int check_index(const pm_xml_hits *hits, size_t i, pm_error *err)
{
    return i < pm_xml_hits_size(hits) ? 0 : pm_fail(err, PM_EINVAL, "there is no hit %zu", i);
}

int pm_xml_hits_node(pm_xml_node **out, const pm_xml_hits *hits, size_t i, pm_error *err)
{
    *out = NULL;
    pm_buffer own = {0};
    int rc = check_index(hits, i, err);
    if (rc == 0 && !hits->is_gathered)
        rc = describe(&own, hits, hits->offset + i, err);
    if (rc == 0 && !(*out = node_of(hits->is_gathered ? gathered_at(hits, i)
                                                      : read_description(pm_buffer_slice(&own)))))
        rc = pm_fail_memory(err);
    pm_buffer_free(&own);
    return rc;
}

void pm_xml_node_free(pm_xml_node *node)
{
    free(node);
}

static int write_markup(const pm_xml_hits *hits, size_t index, pm_write_fn write, void *context,
                        pm_error *err)
{
    pm_sight sight;
    int rc = look_at(&sight, hits, index, err);
    return rc < 0 ? rc : pm_sight_write_markup(sight, write, context, err);
}

int pm_xml_hits_write(const pm_xml_hits *hits, size_t i, pm_write_fn write, void *context,
                      pm_error *err)
{
    int rc = check_index(hits, i, err);
    if (rc < 0 || !hits->is_gathered)
        return rc < 0 ? rc : write_markup(hits, hits->offset + i, write, context, err);
    pm_slice markup = gathered_at(hits, i).markup;
    return write((const char *)markup.data, markup.size, context)
               ? pm_fail(err, PM_ECANCELED, "the writing was cancelled")
               : 0;
}

static int keep_markup(const char *bytes, size_t size, void *buffer)
{
    pm_buffer_append(buffer, bytes, size);
    return 0;
}

static int keep_description(void *context, pm_slice key, pm_slice described, pm_error *err)
{
    (void)key;
    pm_xml_hits *hits = context;
    size_t count = PM_COUNT(size_t, &hits->starts);
    if (count < hits->found.limit)
        PM_PUSH(size_t, &hits->starts, hits->described.size);
    if (count < hits->found.limit && count >= hits->offset)
        pm_write_bytes(&hits->described, described);
    return hits->starts.failed || hits->described.failed ? pm_fail_memory(err) : 0;
}

/* A document lies on one rank, which has its elements in order. The bits of a score sort as it
 * does.
 */
int pm_xml_hits_gather(pm_xml_hits *hits, bool with_markup, pm_error *err)
{
    pm_buffer key = {0}, described = {0}, markup = {0};
    pm_funnel funnel;
    int rc =
        pm_funnel_open(&funnel, hits->searcher->snapshot->cluster, keep_description, hits, err);
    for (size_t i = 0; rc == 0 && i < PM_COUNT(pm_element, &hits->found.kept); i++) {
        const pm_element *element = PM_ITEMS(pm_element, &hits->found.kept) + i;
        key.size = described.size = markup.size = 0;
        PM_PUSH(uint32_t, &key,
                hits->found.in_order ? 0 : __builtin_bswap32(~pm_load_u32(&element->score)));
        pm_write_order_key(&key, element->order);
        rc = describe(&described, hits, i, err);
        if (rc == 0 && with_markup)
            rc = write_markup(hits, i, keep_markup, &markup, err);
        pm_write_sized(&described, pm_buffer_slice(&markup));
        if (rc == 0)
            rc = key.failed || described.failed || markup.failed
                     ? pm_fail_memory(err)
                     : pm_funnel_put(&funnel, pm_buffer_slice(&key), pm_buffer_slice(&described),
                                     err);
    }
    hits->is_gathered = true;
    PM_FREE_BUFFERS(&key, &described, &markup);
    return pm_funnel_close(&funnel, rc, err);
}
