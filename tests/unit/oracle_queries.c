#include "oracle.h"

#include <math.h>

enum { MOST_WORDS = 4, MOST_CHILDREN = 6, MOST_NODES = 300 };

typedef enum { WORD, PHRASE, PREFIX, LEAF_KINDS, ALL = LEAF_KINDS, ANY, SEQUENCE } node_kind;

typedef struct node {
    node_kind kind;
    char sign; /* '+', '-' or ' ' */
    unsigned field, slop;
    size_t count; /* of words, or of children */
    uint16_t words[MOST_WORDS];
    char prefix[8];
    float weight;
    struct node *children[MOST_CHILDREN];
} node;

static node nodes[MOST_NODES];
static size_t node_count;

static bool searches(const node *leaf, unsigned field)
{
    return leaf->field == ANY_FIELD ? field != URL : leaf->field == field;
}

static bool phrase_at(const node *leaf, const oracle_value *value, size_t at)
{
    size_t matched = 1;
    size_t end = PM_MIN(value->count, at + leaf->count + leaf->slop);
    for (size_t next = at + 1; next < end && matched < leaf->count; next++)
        matched += value->words[next] == leaf->words[matched];
    return matched == leaf->count;
}

static uint32_t frequency(const node *leaf, const oracle_record *record)
{
    uint32_t freq = 0;
    for (const oracle_value *value = record->values; value < record->values + record->count;
         value++) {
        for (size_t at = 0; searches(leaf, value->field) && at < value->count; at++) {
            uint16_t word = value->words[at];
            if (leaf->kind == WORD)
                freq += oracle_same_stem(word, leaf->words[0]);
            else if (leaf->kind == PREFIX)
                freq += strncmp(oracle_word(word), leaf->prefix, strlen(leaf->prefix)) == 0 &&
                        (leaf->count == 1 || (at > 0 && value->words[at - 1] == leaf->words[0]));
            else
                freq += word == leaf->words[0] && phrase_at(leaf, value, at);
        }
    }
    return freq;
}

static size_t length_of(const oracle_record *record)
{
    size_t length = 0;
    for (size_t i = 0; i < record->count; i++)
        length += record->values[i].field == URL ? 0 : record->values[i].count;
    return length;
}

static float idf(const node *leaf, const oracle *library)
{
    double with = 0;
    double all = 0;
    for (const oracle_record *r = library->records; r < library->records + library->count; r++) {
        all += r->live && length_of(r) > 0;
        with += r->live && frequency(leaf, r) > 0;
    }
    return (float)log(1 + (all - with + 0.5) / (with + 0.5));
}

static float weigh(const node *leaf, const oracle *library)
{
    if (leaf->kind != PHRASE)
        return idf(leaf, library);
    float weight = 0;
    for (size_t i = 0; i < leaf->count; i++) {
        node word = {PHRASE, .field = leaf->field == URL ? URL : ANY_FIELD, .count = 1,
                     .words = {leaf->words[i]}};
        weight += idf(&word, library);
    }
    return weight;
}

static void make_leaf(node *leaf, pm_buffer *text, const oracle *library)
{
    leaf->kind = random_below(3) ? WORD : random_below(4) ? PHRASE : PREFIX;
    leaf->field = random_below(6) ? ANY_FIELD : random_below(FIELDS);
    leaf->count = leaf->kind == WORD ? 1 : 1 + random_below(leaf->kind == PHRASE ? MOST_WORDS : 2);
    /* Words that stand together somewhere, so that long phrases have hits too. */
    const oracle_record *source = &library->records[random_below(library->count)];
    const oracle_value *value = source->count ? &source->values[source->count - 1] : NULL;
    bool copies = value && value->count > leaf->count && random_below(2);
    size_t from = copies ? random_below(value->count - leaf->count) : 0;
    for (size_t i = 0; i < leaf->count; i++)
        leaf->words[i] = copies ? value->words[from + i] : oracle_random_word();

    if (leaf->field != ANY_FIELD)
        pm_buffer_printf(text, "%s:", field_names[leaf->field]);
    if (leaf->kind == PHRASE) {
        for (size_t i = 0; i < leaf->count; i++)
            pm_buffer_printf(text, "%c%s", i ? ' ' : '"', oracle_word(leaf->words[i]));
        leaf->slop = random_below(3) ? 0 : random_below(5);
        pm_buffer_printf(text, leaf->slop ? "\"~%u" : "\"", leaf->slop);
    } else if (leaf->kind == PREFIX) {
        snprintf(leaf->prefix, 2 + random_below(6), "%s",
                 oracle_word(leaf->words[leaf->count - 1]));
        if (leaf->count > 1)
            pm_buffer_printf(text, "%s-", oracle_word(leaf->words[0]));
        pm_buffer_printf(text, "%s*", leaf->prefix);
    } else {
        pm_buffer_printf(text, "%s", oracle_word(leaf->words[0]));
    }
    leaf->weight = weigh(leaf, library);
}

static node *make_node(pm_buffer *text, const oracle *library, unsigned depth)
{
    static const char *const operators[] = {" AND ", " OR ", " "};
    node *n = &nodes[node_count++];
    *n = (node){.sign = ' '};
    if (depth == 3 || random_below(8) < (depth ? 7 : 2)) {
        make_leaf(n, text, library);
        return n;
    }
    n->kind = ALL + random_below(3);
    n->count = 2 + random_below(n->kind == ALL ? 2 : MOST_CHILDREN - 1);
    pm_buffer_printf(text, "%s", depth ? "(" : "");
    for (size_t i = 0; i < n->count; i++) {
        int sign = random_below(8) == 0                          ? '-'
                   : n->kind == SEQUENCE && random_below(6) == 0 ? '+'
                                                                 : ' ';
        pm_buffer_printf(text, "%s%s", i ? operators[n->kind - ALL] : "",
                         sign == '+'       ? "+"
                         : sign == ' '     ? ""
                         : random_below(2) ? "-"
                                           : "NOT ");
        n->children[i] = make_node(text, library, depth + 1);
        n->children[i]->sign = (char)sign;
    }
    pm_buffer_printf(text, "%s", depth ? ")" : "");
    return n;
}

static bool matches(const node *n, const oracle_record *record)
{
    if (n->kind < LEAF_KINDS)
        return frequency(n, record) > 0;
    bool all = true;
    bool any = false;
    bool has_option = false;
    bool has_plus = false;
    for (size_t i = 0; i < n->count; i++) {
        const node *child = n->children[i];
        bool satisfied = matches(child, record) != (child->sign == '-');
        bool is_bare = child->sign == ' ' && (child->kind >= LEAF_KINDS ||
                                              (child->kind != PHRASE && child->field == ANY_FIELD));
        if (n->kind == ANY || (n->kind == SEQUENCE && is_bare)) {
            has_option = true;
            any |= satisfied;
        } else {
            all &= satisfied;
        }
        has_plus |= child->sign == '+';
    }
    return all && (any || !has_option || has_plus);
}

static void add_score(float *score, const node *n, const oracle_record *record, float saturation)
{
    if (n->sign == '-' || !matches(n, record))
        return;
    if (n->kind < LEAF_KINDS) {
        float freq = (float)frequency(n, record);
        *score += n->weight * (freq / (freq + saturation));
    }
    for (size_t i = 0; n->kind >= LEAF_KINDS && i < n->count; i++)
        add_score(score, n->children[i], record, saturation);
}

static size_t round_length(size_t length)
{
    size_t shift = 0;
    while (length >= 24 && (length - 24) >> shift >= 16)
        shift++;
    return shift ? 24 + ((length - 24) >> shift << shift) : length;
}

static int best_first(const void *a, const void *b)
{
    const oracle_hit *left = a;
    const oracle_hit *right = b;
    return left->score != right->score ? PM_COMPARE(right->score, left->score)
                                       : PM_COMPARE(left->record->order, right->record->order);
}

void oracle_random_query(pm_buffer *text, pm_buffer *hits, const oracle *library)
{
    node_count = text->size = hits->size = 0;
    const node *root = make_node(text, library, 0);
    double words = 0;
    double worded = 0;
    const oracle_record *end = library->records + library->count;
    for (const oracle_record *r = library->records; r < end; r++) {
        words += r->live ? (double)length_of(r) : 0;
        worded += r->live && length_of(r) > 0;
    }
    for (const oracle_record *r = library->records; r < end; r++) {
        if (!r->live || !matches(root, r))
            continue;
        oracle_hit hit = {r, 0};
        double length = (double)round_length(length_of(r));
        add_score(&hit.score, root, r, (float)(1.2 * (0.25 + 0.75 * length / (words / worded))));
        pm_buffer_append(hits, &hit, sizeof hit);
    }
    pm_buffer_sort(hits, sizeof(oracle_hit), best_first);
}
