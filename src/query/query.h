/* A parsed query: a tree of groups over leaves. doc/search.md describes the language. */
#ifndef PM_QUERY_QUERY_H
#define PM_QUERY_QUERY_H

#include "base/interner.h"
#include "index/snapshot.h"

enum { PM_QUERY_SIZE_LIMIT = 64 << 10, PM_QUERY_TERM_LIMIT = 4096, PM_QUERY_DEPTH_LIMIT = 64 };

#define PM_NONE UINT32_MAX

typedef enum {
    PM_LEAF_WORD,   /* its term is a stem */
    PM_LEAF_PHRASE, /* word forms, in order */
    PM_LEAF_PREFIX, /* a phrase whose last term is only a beginning */
    PM_LEAF_ID
} pm_leaf_kind;

typedef struct {
    pm_leaf_kind kind;
    uint32_t first_term, term_count;
    uint32_t field; /* the string that is its key, or PM_NONE */
    uint32_t slop;  /* how many other words may stand among a phrase's */
    uint32_t node;
    bool scores; /* it is not under a NOT */
} pm_leaf;

/* In the order in which a group's children are best matched. */
typedef enum { PM_REQUIRED, PM_OPTIONAL, PM_EXCLUDED } pm_role;

/* A group matches a record that has all its required children, none of its excluded ones, and, if
 * it needs an option, one of its optional ones. */
typedef struct {
    uint32_t leaf;   /* PM_NONE for a group */
    uint32_t parent; /* a later node; PM_NONE for the root, which is the last */
    pm_role role;
    bool needs_option;
} pm_node;

/* Leaves are in the order of the text. A query without nodes matches nothing. It starts as {0}. */
typedef struct {
    pm_buffer nodes, leaves;
    pm_buffer terms; /* uint32_t: strings */
    pm_interner strings;
    pm_buffer hint; /* for people, if the text may not have been read as they meant it */
} pm_query;

/* Fails only past a limit or without memory. With `plain`, the text is words and nothing else. */
int pm_query_parse(pm_query *query, const char *text, bool plain, const pm_snapshot *library,
                   pm_error *err);
void pm_query_free(pm_query *query);

static inline uint32_t pm_query_node_count(const pm_query *query)
{
    return (uint32_t)PM_COUNT(pm_node, &query->nodes);
}

static inline uint32_t pm_query_leaf_count(const pm_query *query)
{
    return (uint32_t)PM_COUNT(pm_leaf, &query->leaves);
}

static inline uint32_t pm_query_term_count(const pm_query *query)
{
    return (uint32_t)PM_COUNT(uint32_t, &query->terms);
}

static inline pm_node *pm_query_node(const pm_query *query, uint32_t index)
{
    return PM_ITEMS(pm_node, &query->nodes) + index;
}

static inline pm_leaf *pm_query_leaf(const pm_query *query, uint32_t index)
{
    return PM_ITEMS(pm_leaf, &query->leaves) + index;
}

/* Padded. */
static inline pm_slice pm_query_term(const pm_query *query, uint32_t index)
{
    return pm_interner_string(&query->strings, PM_ITEMS(uint32_t, &query->terms)[index]);
}

#endif
