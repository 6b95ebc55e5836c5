#include "query/explain.h"

#include "query/rank.h"
#include "query/tree.h"

#include <stdlib.h>

static void write_leaf(pm_buffer *out, const pm_query *query, const pm_leaf *leaf)
{
    if (leaf->kind == PM_LEAF_ID)
        pm_buffer_printf(out, "id:");
    if (leaf->field != PM_NONE)
        pm_buffer_printf(out, "%.*s:", PM_SLICE_ARGS(pm_query_string(query, leaf->field)));
    if (pm_leaf_takes_ranks(leaf))
        pm_buffer_printf(out, leaf->kind == PM_LEAF_VALUE ? "=\"%.*s\"" : "%.*s",
                         PM_SLICE_ARGS(pm_query_string(query, leaf->text)));
    bool is_quoted =
        leaf->kind == PM_LEAF_PHRASE || leaf->kind == PM_LEAF_ORIGIN || leaf->term_count > 1;
    for (uint32_t i = 0; i < leaf->term_count; i++) {
        pm_slice term = pm_query_term(query, leaf->first_term + i);
        pm_write_bytes(out, pm_slice_of(i ? " " : is_quoted ? "\"" : ""));
        term = pm_slice_from(term, pm_slice_skip(term, 0, (char[]){PM_HIDDEN_MARK, ' ', 0}));
        term.size -= pm_slice_ends(term, pm_slice_of(" "));
        pm_write_bytes(out, term);
    }
    pm_write_bytes(out, pm_slice_of(is_quoted ? "\"" : ""));
    if (leaf->kind == PM_LEAF_PREFIX || leaf->kind == PM_LEAF_FILLED)
        pm_buffer_printf(out, "*");
    else if (leaf->kind == PM_LEAF_FUZZY || leaf->slack > 0)
        pm_buffer_printf(out, "~%u", leaf->slack);
}

/* Options, of which one is needed, are joined by OR; those that only rank are in square brackets.
 */
static void write_node(pm_buffer *out, const pm_query *query, uint32_t node)
{
    const pm_node *self = pm_query_node(query, node);
    if (self->leaf != PM_NONE) {
        write_leaf(out, query, pm_query_leaf(query, self->leaf));
        return;
    }
    size_t counts[PM_EXCLUDED + 1] = {0};
    uint32_t first = node;
    for (; first > 0 && pm_query_node(query, first - 1)->parent <= node; first--)
        counts[pm_query_node(query, first - 1)->role] +=
            pm_query_node(query, first - 1)->parent == node;
    bool nests = self->needs_option && counts[PM_OPTIONAL] > 1 &&
                 counts[PM_REQUIRED] + counts[PM_EXCLUDED] > 0;
    const char *opening = !self->needs_option ? "[" : nests ? "(" : "";
    const char *closing = !self->needs_option ? "]" : nests ? ")" : "";
    pm_buffer_printf(out, "%s", self->parent != PM_NONE ? "(" : "");
    bool has_begun = false;
    for (pm_role role = PM_REQUIRED; role <= PM_EXCLUDED; role++) {
        bool are_options = role == PM_OPTIONAL;
        for (uint32_t child = first, written = 0; child < node; child++) {
            if (pm_query_node(query, child)->parent != node ||
                pm_query_node(query, child)->role != role)
                continue;
            const char *joint = are_options && written               ? " OR "
                                : are_options && !self->needs_option ? " "
                                                                     : " AND ";
            pm_buffer_printf(out, "%s%s", has_begun ? joint : "",
                             role == PM_EXCLUDED       ? "NOT "
                             : are_options && !written ? opening
                                                       : "");
            write_node(out, query, child);
            has_begun = true;
            if (++written == counts[role] && are_options)
                pm_buffer_printf(out, "%s", closing);
        }
    }
    pm_buffer_printf(out, "%s", self->parent != PM_NONE ? ")" : "");
}

/* A partition is visited if a segment of it may have a match. */
static bool list_visited(pm_buffer *visited, const pm_plan *plan)
{
    uint32_t nodes = pm_query_node_count(plan->query);
    if (nodes == 0)
        return true;
    pm_tree tree = {0};
    bool ready = pm_tree_make(&tree, plan, nodes - 1, false);
    for (unsigned partition = 0; ready && partition < plan->searcher->snapshot->manifest.partitions;
         partition++) {
        bool is_visited = false;
        for (size_t i = 0; !is_visited && i < plan->segment_count; i++)
            is_visited =
                pm_plan_segment(plan, i)->entry.partition == partition && pm_tree_open(&tree, i);
        if (is_visited)
            PM_PUSH(unsigned, visited, partition);
    }
    return pm_tree_free(&tree) && !visited->failed;
}

typedef struct {
    size_t hit;
    uint32_t leaf;
    int32_t score;
} share;

/* A leaf counts only for the hits that every group above it matches: those not below 0 in `above`.
 */
static int add_shares(pm_buffer *shares, const pm_plan *plan, uint32_t node, const pm_buffer *above,
                      pm_error *err)
{
    const pm_query *query = plan->query;
    const pm_node *self = pm_query_node(query, node);
    pm_buffer hits = {0};
    pm_write_bytes(&hits, pm_buffer_slice(above));
    int rc = hits.failed ? pm_fail_memory(err) : pm_rescore(&hits, plan, node, err);
    for (size_t i = 0; rc == 0 && i < PM_COUNT(pm_hit, &hits); i++) {
        int32_t *score = &PM_ITEMS(pm_hit, &hits)[i].score;
        *score = PM_ITEMS(pm_hit, above)[i].score < 0 ? -1 : *score;
        if (*score > 0 && self->leaf != PM_NONE)
            PM_PUSH(share, shares, {i, self->leaf, *score});
    }
    for (uint32_t i = node; rc == 0 && i-- > 0 && pm_query_node(query, i)->parent <= node;) {
        if (pm_query_node(query, i)->parent == node && pm_query_node(query, i)->role != PM_EXCLUDED)
            rc = add_shares(shares, plan, i, &hits, err);
    }
    pm_buffer_free(&hits);
    return rc;
}

static int by_hit_and_leaf(const void *a, const void *b)
{
    const share *left = a;
    const share *right = b;
    return left->hit != right->hit ? PM_COMPARE(left->hit, right->hit)
                                   : PM_COMPARE(left->leaf, right->leaf);
}

static void list_parts(pm_account *account, const pm_plan *plan, const pm_buffer *shares,
                       const size_t *leaf_texts, size_t hit_count)
{
    const share *next = PM_ITEMS(share, shares);
    for (size_t hit = 0, left = PM_COUNT(share, shares); hit < hit_count; hit++) {
        for (; left > 0 && next->hit == hit; left--, next++) {
            const pm_leaf_plan *leaf = &plan->leaves[next->leaf];
            PM_PUSH(pm_score_part, &account->parts,
                    {(const char *)account->text.data + leaf_texts[next->leaf], leaf->all_records,
                     (float)(leaf->weight * plan->unit), (float)(next->score * plan->unit),
                     pm_query_leaf(plan->query, next->leaf)->is_feedback});
        }
        PM_PUSH(size_t, &account->part_ends, PM_COUNT(pm_score_part, &account->parts));
    }
}

int pm_explain(pm_account *account, const pm_plan *plan, const pm_buffer *hits, pm_error *err)
{
    const pm_query *query = plan->query;
    uint32_t nodes = pm_query_node_count(query);
    pm_buffer leaf_texts = {0};
    pm_buffer shares = {0};
    if (nodes > 0)
        write_node(&account->text, query, nodes - 1);
    for (uint32_t i = 0; i < pm_query_leaf_count(query); i++) {
        PM_PUSH(char, &account->text, '\0');
        PM_PUSH(size_t, &leaf_texts, account->text.size);
        write_leaf(&account->text, query, pm_query_leaf(query, i));
    }
    const char *reading = pm_buffer_string(&account->text);
    int rc = hits->size ? add_shares(&shares, plan, nodes - 1, hits, err) : 0;
    bool ready = !account->text.failed && !leaf_texts.failed && !shares.failed &&
                 list_visited(&account->visited, plan);
    pm_buffer_sort(&shares, sizeof(share), by_hit_and_leaf);
    if (ready && leaf_texts.data)
        list_parts(account, plan, &shares, PM_ITEMS(size_t, &leaf_texts), PM_COUNT(pm_hit, hits));
    account->summary = (pm_explanation){reading,
                                        PM_ITEMS(unsigned, &account->visited),
                                        PM_COUNT(unsigned, &account->visited),
                                        plan->searcher->snapshot->manifest.partitions,
                                        plan->cells_met,
                                        plan->cell_count,
                                        plan->cell_records};
    PM_FREE_BUFFERS(&leaf_texts, &shares);
    ready &= !account->parts.failed && !account->part_ends.failed;
    return rc == 0 && !ready ? pm_fail_memory(err) : rc;
}

void pm_account_free(pm_account *account)
{
    PM_FREE_BUFFERS(&account->parts, &account->part_ends, &account->text, &account->visited);
}
