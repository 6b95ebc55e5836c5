/* Changes to the tree of classes. Adding one is a load, and so is in loading.c. */
#include "input/class_file.h"
#include "library/library.h"
#include "text/charset.h"

typedef struct change change;

struct change {
    int (*apply)(pm_class_tree *tree, change *self, pm_error *err);
    const char *code, *parent, *source;
    pm_read_options content;
    uint64_t count;
};

static int change_tree(pm_transaction *transaction, void *context, pm_error *err)
{
    change *c = context;
    pm_class_tree tree = {0};
    c->content.scratch = pm_store_home(transaction->base->store)->scratch;
    int rc = pm_snapshot_read_classes(&tree, transaction->base, err);
    pm_cluster *cluster = transaction->base->cluster;
    if (rc == 0 && pm_cluster_leads(cluster) && (rc = c->apply(&tree, c, err)) == 0)
        pm_transaction_put_classes(transaction, &tree);
    if (rc == 0)
        rc = pm_cluster_share(&transaction->changes, cluster, err);
    if (rc == 0)
        rc = pm_transaction_commit(transaction, err);
    pm_class_tree_free(&tree);
    return rc;
}

static int move(pm_class_tree *tree, change *c, pm_error *err)
{
    uint32_t number;
    uint32_t parent = PM_NO_CLASS;
    int rc = pm_class_require(&number, tree, c->code, err);
    if (rc == 0 && c->parent)
        rc = pm_class_require(&parent, tree, c->parent, err);
    if (rc == 0)
        rc = pm_class_set_parent(tree, number, parent, err);
    return rc < 0 ? rc : pm_class_tree_check(tree, err);
}

int pm_class_move(pm_library *lib, const char *code, const char *parent, pm_error *err)
{
    return pm_library_change(lib, change_tree, &(change){move, code, .parent = parent}, err);
}

static int retire(pm_class_tree *tree, change *c, pm_error *err)
{
    uint32_t number;
    int rc = pm_class_require(&number, tree, c->code, err);
    if (rc == 0)
        pm_class_retire(tree, number);
    return rc;
}

int pm_class_remove(pm_library *lib, const char *code, pm_error *err)
{
    return pm_library_change(lib, change_tree, &(change){retire, .code = code}, err);
}

static int import(pm_class_tree *tree, change *c, pm_error *err)
{
    pm_source source = {PM_SOURCE_STREAM, (char *)c->source, .name = (char *)c->source};
    pm_error why;
    int rc = pm_read_class_file(&c->count, tree, &source, &c->content, &why);
    return rc < 0 ? pm_fail(err, rc, "%s: %.900s; nothing was imported", c->source, why.message)
                  : 0;
}

int pm_class_import(uint64_t *count, pm_library *lib, const char *source,
                    const pm_load_options *opts, pm_error *err)
{
    pm_load_options options;
    int rc = pm_load_validate_spread(lib->cluster, &source, 1, opts, err);
    if (rc == 0)
        rc = pm_copy_options(&options, sizeof options, opts, err);
    change c = {import, .source = source, .content.encoding = rc == 0 ? options.encoding : NULL};
    if (rc == 0)
        rc = pm_library_change(lib, change_tree, &c, err);
    if (count)
        *count = rc == 0 ? c.count : 0;
    return rc;
}
