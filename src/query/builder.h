/* Builds a query's nodes from pieces of its text. The parser decides what those pieces are. */
#ifndef PM_QUERY_BUILDER_H
#define PM_QUERY_BUILDER_H

#include "query/query.h"
#include "text/stemmer.h"

typedef struct {
    pm_query *query;
    pm_stemmer *stemmer;
    pm_folder folder;
    pm_buffer tokens, breaks;
    pm_buffer pending; /* uint32_t: nodes that wait for their group */
    pm_error error;    /* sticks; after it, every node is PM_NONE */
} pm_builder;

/* Each of these returns a node, or PM_NONE if the padded text has no words. `field` is a string of
 * the query, or PM_NONE. */

/* Text without spaces or operators. With `is_prefix`, its last word is only a beginning. */
uint32_t pm_build_words(pm_builder *builder, pm_slice text, uint32_t field, bool is_prefix);
uint32_t pm_build_phrase(pm_builder *builder, pm_slice text, uint32_t field, uint32_t slop);
uint32_t pm_build_id(pm_builder *builder, pm_slice id);

/* A group is made of the children added since it was begun. One child that is not excluded stands
 * for the group itself. */
size_t pm_begin_group(const pm_builder *builder);
void pm_add_child(pm_builder *builder, uint32_t node, pm_role role);
uint32_t pm_end_group(pm_builder *builder, size_t begun, bool options_only_rank);

uint32_t pm_build_string(pm_builder *builder, pm_slice string);
void pm_builder_free(pm_builder *builder);

#endif
