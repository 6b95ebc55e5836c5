#include "classes/tree.h"

#include "text/characters.h"
#include "text/fields.h"
#include "text/quantity.h"

#include <math.h>

enum { LONGEST_KEY = PM_KEY_GROWTH * PM_CLASS_TEXT_LIMIT };

/* It allocates nothing, so that a class is never missed for lack of memory. */
static uint32_t number_of(const pm_class_tree *tree, pm_slice code)
{
    uint8_t room[PM_KEY_GROWTH * LONGEST_KEY];
    code = pm_slice_trim(code);
    return code.size > LONGEST_KEY ? PM_NO_CLASS
                                   : pm_interner_find(&tree->keys, pm_field_key_in(room, code));
}

uint32_t pm_class_find(const pm_class_tree *tree, pm_slice code)
{
    uint32_t number = number_of(tree, code);
    return number == PM_NO_CLASS || pm_class_at(tree, number)->is_removed ? PM_NO_CLASS : number;
}

/* Splits off up to three letters, and the spaces after them. */
static pm_slice take_letters(pm_slice *text)
{
    size_t size = 0;
    while (size < PM_MIN(text->size, 3) && pm_is_ascii_letter(text->data[size]))
        size++;
    pm_slice letters = pm_slice_at(text->data, size);
    *text = pm_slice_from(*text, pm_slice_skip(*text, size, " "));
    return letters;
}

static pm_slice take_number(pm_slice *text)
{
    size_t size = pm_slice_skip(*text, 0, "0123456789");
    if (size > 0 && size + 1 < text->size && text->data[size] == '.' &&
        pm_is_digit(text->data[size + 1]))
        size = pm_slice_skip(*text, size + 1, "0123456789");
    pm_slice number = pm_slice_at(text->data, size);
    *text = pm_slice_from(*text, size);
    return number;
}

pm_call_range pm_call_range_of(pm_slice letters, pm_slice first, pm_slice last)
{
    pm_call_range range = {.letters = ""};
    for (size_t i = 0; i < PM_MIN(letters.size, sizeof range.letters - 1); i++)
        range.letters[i] = (char)(letters.data[i] | 0x20);
    if (!pm_read_number(&range.first, first) || !pm_read_number(&range.end, last))
        return (pm_call_range){.letters = ""};
    const uint8_t *point = memchr(last.data, '.', last.size);
    while (point && last.data[last.size - 1] == '0')
        last.size--;
    double scale = pow(10, point ? (double)(last.data + last.size - point - 1) : 0);
    range.end = (round(range.end * scale) + 1) / scale;
    return isfinite(range.end - range.first) ? range : (pm_call_range){.letters = ""};
}

static pm_call_range range_in_code(pm_slice code)
{
    pm_slice letters = take_letters(&code);
    pm_slice first = take_number(&code);
    pm_slice last = first;
    size_t dash =
        pm_slice_starts(code, pm_slice_of("\u2013")) ? 3 : pm_slice_starts(code, pm_slice_of("-"));
    if (dash) {
        code = pm_slice_from(code, dash);
        take_letters(&code);
        last = take_number(&code);
    }
    pm_call_range range =
        code.size == 0 ? pm_call_range_of(letters, first, last) : (pm_call_range){.letters = ""};
    /* In Dewey's scheme 500 takes in 530, and that 531. */
    if (code.size == 0 && letters.size == 0 && !dash && first.size == 3 && first.data[2] == '0' &&
        first.data[1] != '.')
        range.end = range.first + (first.data[1] == '0' ? 100 : 10);
    return range;
}

/* A place on the shelves, and the narrowest class from there to the next. */
typedef struct {
    char letters[sizeof(pm_call_range){0}.letters];
    uint32_t number;
    double from;
} shelf_mark;

static shelf_mark mark_at(const pm_call_range *range, double from)
{
    shelf_mark mark = {.number = PM_NO_CLASS, .from = from};
    memcpy(mark.letters, range->letters, sizeof mark.letters);
    return mark;
}

static int in_shelf_order(const void *a, const void *b)
{
    const shelf_mark *left = a;
    const shelf_mark *right = b;
    int order = memcmp(left->letters, right->letters, sizeof left->letters);
    return order ? order : PM_COMPARE(left->from, right->from);
}

/* How many marks lie at this place or before it. */
static size_t marks_up_to(const pm_class_tree *tree, shelf_mark place)
{
    size_t at = 0;
    for (size_t end = PM_COUNT(shelf_mark, &tree->shelves); at < end;) {
        size_t middle = (at + end) / 2;
        if (in_shelf_order(PM_ITEMS(shelf_mark, &tree->shelves) + middle, &place) <= 0)
            at = middle + 1;
        else
            end = middle;
    }
    return at;
}

static double width_of(const pm_class_node *node)
{
    return node->range.end - node->range.first;
}

/* Each range takes the marks within it from any wider one. Returns false if memory runs out. */
static bool mark_shelves(pm_class_tree *tree)
{
    for (const pm_class_node *node = pm_class_at(tree, 0);
         node < pm_class_at(tree, pm_class_count(tree)); node++) {
        for (int ends = 0; ends < 2 && width_of(node) > 0; ends++)
            PM_PUSH(shelf_mark, &tree->shelves,
                    mark_at(&node->range, ends ? node->range.end : node->range.first));
    }
    pm_buffer_sort(&tree->shelves, sizeof(shelf_mark), in_shelf_order);
    for (uint32_t number = 0; !tree->shelves.failed && number < pm_class_count(tree); number++) {
        const pm_class_node *node = pm_class_at(tree, number);
        shelf_mark *mark = width_of(node) > 0
                               ? PM_ITEMS(shelf_mark, &tree->shelves) +
                                     marks_up_to(tree, mark_at(&node->range, node->range.first)) - 1
                               : NULL;
        for (; mark && mark->from < node->range.end; mark++) {
            if (mark->number == PM_NO_CLASS ||
                width_of(node) <= width_of(pm_class_at(tree, mark->number)))
                mark->number = number;
        }
    }
    return !tree->shelves.failed;
}

/* Two letters fall back on the first; three are more likely a shelf's name, such as DVD. */
static uint32_t class_of_call_number(const pm_class_tree *tree, pm_slice value)
{
    pm_slice letters = take_letters(&value);
    pm_slice number = take_number(&value);
    if (number.size == 0)
        return PM_NO_CLASS;
    pm_call_range sought = pm_call_range_of(letters, number, number);
    size_t before = marks_up_to(tree, mark_at(&sought, sought.first));
    uint32_t found = before ? PM_ITEMS(shelf_mark, &tree->shelves)[before - 1].number : PM_NO_CLASS;
    if (found == PM_NO_CLASS && letters.size > 0)
        found = number_of(tree, letters);
    return found == PM_NO_CLASS && letters.size == 2 ? number_of(tree, pm_slice_at(letters.data, 1))
                                                     : found;
}

uint32_t pm_class_of(const pm_class_tree *tree, pm_slice value)
{
    uint32_t number = number_of(tree, value);
    if (number == PM_NO_CLASS)
        number = class_of_call_number(tree, pm_slice_trim(value));
    return number != PM_NO_CLASS && pm_class_at(tree, number)->is_removed
               ? pm_class_at(tree, number)->parent
               : number;
}

int pm_class_put(uint32_t *out, pm_class_tree *tree, pm_slice code, pm_error *err)
{
    code = pm_slice_trim(code);
    if (code.size == 0 || code.size > PM_CLASS_TEXT_LIMIT || memchr(code.data, '\0', code.size))
        return pm_fail(err, PM_EINVAL, "a class needs a code, of at most %d bytes",
                       PM_CLASS_TEXT_LIMIT);
    if ((*out = pm_class_find(tree, code)) != PM_NO_CLASS)
        return 0;
    uint8_t room[LONGEST_KEY];
    pm_class_node node = {pm_intern(&tree->strings, code),
                          pm_intern(&tree->strings, pm_slice_of("")),
                          PM_NO_CLASS,
                          PM_NO_OWNER,
                          false,
                          range_in_code(code)};
    bool has_room = node.code != PM_NOT_INTERNED && node.name != PM_NOT_INTERNED &&
                    pm_buffer_reserve(&tree->nodes, sizeof node);
    *out = has_room ? pm_intern(&tree->keys, pm_field_key_in(room, code)) : PM_NO_CLASS;
    if (*out == PM_NO_CLASS)
        return pm_fail_memory(err);
    tree->nodes.size += *out == pm_class_count(tree) ? sizeof node : 0;
    *pm_class_at(tree, *out) = node;
    return 0;
}

int pm_class_rename(pm_class_tree *tree, uint32_t number, pm_slice name, pm_error *err)
{
    if (name.size > PM_CLASS_NAME_LIMIT)
        return pm_fail(err, PM_EINVAL, "a class's name is longer than the limit of %d bytes",
                       PM_CLASS_NAME_LIMIT);
    uint32_t string = pm_intern(&tree->strings, pm_slice_trim(name));
    if (string == PM_NOT_INTERNED)
        return pm_fail_memory(err);
    pm_class_at(tree, number)->name = string;
    return 0;
}

int pm_class_set_parent(pm_class_tree *tree, uint32_t number, uint32_t parent, pm_error *err)
{
    unsigned depth = 0;
    for (uint32_t above = parent; above != PM_NO_CLASS && depth++ <= PM_CLASS_DEPTH_LIMIT;
         above = pm_class_at(tree, above)->parent) {
        if (above == number)
            return pm_fail(err, PM_EINVAL, "the class '%.*s' cannot lie under itself",
                           PM_SLICE_ARGS(pm_class_code(tree, number)));
    }
    pm_class_at(tree, number)->parent = parent;
    return 0;
}

int pm_class_require(uint32_t *out, const pm_class_tree *tree, const char *code, pm_error *err)
{
    *out = pm_class_find(tree, pm_slice_of(code));
    return *out != PM_NO_CLASS ? 0
                               : pm_fail(err, PM_ENOTFOUND, "the library has no class '%s'", code);
}

int pm_class_add_as(uint32_t *out, pm_class_tree *tree, const pm_class *described, pm_error *err)
{
    uint32_t parent = PM_NO_CLASS;
    bool is_new = pm_class_find(tree, pm_slice_of(described->code)) == PM_NO_CLASS;
    int rc = described->parent ? pm_class_require(&parent, tree, described->parent, err) : 0;
    if (rc == 0)
        rc = pm_class_put(out, tree, pm_slice_of(described->code), err);
    if (rc == 0 && described->name)
        rc = pm_class_rename(tree, *out, pm_slice_of(described->name), err);
    if (rc < 0 || !described->parent || pm_class_at(tree, *out)->parent == parent)
        return rc;
    if (!is_new)
        return pm_fail(err, PM_EINVAL,
                       "the class '%s' is there already, under another parent; move it",
                       described->code);
    pm_class_at(tree, *out)->parent = parent;
    return pm_class_tree_check(tree, err);
}

void pm_class_retire(pm_class_tree *tree, uint32_t number)
{
    pm_class_at(tree, number)->is_removed = true;
    for (uint32_t i = 0; i < pm_class_count(tree); i++) {
        if (pm_class_at(tree, i)->parent == number)
            pm_class_at(tree, i)->parent = pm_class_at(tree, number)->parent;
    }
}

int pm_class_tree_check(const pm_class_tree *tree, pm_error *err)
{
    for (uint32_t i = 0; i < pm_class_count(tree); i++) {
        unsigned depth = 0;
        for (uint32_t above = i; above != PM_NO_CLASS; above = pm_class_at(tree, above)->parent) {
            if (above >= pm_class_count(tree) || ++depth > PM_CLASS_DEPTH_LIMIT)
                return pm_fail(err, PM_ELIMIT,
                               "the class '%.*s' would lie deeper than the limit of %d levels",
                               PM_SLICE_ARGS(pm_class_code(tree, i)), PM_CLASS_DEPTH_LIMIT);
        }
    }
    return 0;
}

/* doc/format.md gives the bytes. */
void pm_class_tree_write(pm_buffer *out, const pm_class_tree *tree)
{
    for (uint32_t i = 0; i < pm_class_count(tree); i++) {
        const pm_class_node *node = pm_class_at(tree, i);
        pm_write_sized(out, pm_class_code(tree, i));
        pm_write_sized(out, pm_class_name(tree, i));
        pm_write_varint(out, (uint32_t)(node->parent + 1));
        pm_write_varint(out, (uint64_t)(uint32_t)(node->owner + 1) << 1 | node->is_removed);
        pm_buffer_append(out, node->range.letters, sizeof node->range.letters);
        PM_PUSH(double, out, node->range.first);
        PM_PUSH(double, out, node->range.end);
    }
}

static int read_class(pm_class_tree *tree, pm_reader *in)
{
    uint32_t number;
    int rc = pm_class_put(&number, tree, pm_read_sized(in), NULL);
    if (rc == 0)
        rc = pm_class_rename(tree, number, pm_read_sized(in), NULL);
    if (rc < 0)
        return rc == PM_ENOMEM ? rc : PM_ECORRUPT;
    pm_class_node *node = pm_class_at(tree, number);
    node->parent = (uint32_t)pm_read_varint(in) - 1;
    uint64_t state = pm_read_varint(in);
    node->owner = (uint32_t)(state >> 1) - 1;
    node->is_removed = state & 1;
    memcpy(node->range.letters, pm_read_bytes(in, sizeof node->range.letters).data,
           sizeof node->range.letters);
    memcpy(&node->range.first, pm_read_bytes(in, sizeof(double)).data, sizeof(double));
    memcpy(&node->range.end, pm_read_bytes(in, sizeof(double)).data, sizeof(double));
    return in->failed || !isfinite(width_of(node)) ? PM_ECORRUPT : 0;
}

int pm_class_tree_read(pm_class_tree *tree, pm_slice stored)
{
    int rc = 0;
    for (pm_reader in = pm_reader_of(stored); rc == 0 && pm_reader_more(&in);)
        rc = read_class(tree, &in);
    if (rc == 0 && tree->nodes.size > 0 && !mark_shelves(tree))
        rc = PM_ENOMEM;
    return rc == 0 && pm_class_tree_check(tree, NULL) < 0 ? PM_ECORRUPT : rc;
}

void pm_class_tree_free(pm_class_tree *tree)
{
    pm_interner_free(&tree->keys);
    pm_interner_free(&tree->strings);
    PM_FREE_BUFFERS(&tree->nodes, &tree->shelves);
}
