/* The C twin of nesting.py, which explains the rules. Functions have the names that they have
 * there, and the output is the same.
 *
 * No function here can fail: before each tag, `reserve` makes room for all that it can add.
 */
#include "../scan/twins.h"

/* As in grammar.py. */
enum { NOTHING, ANY, IN_HTML, HOLDS_HTML, SPECIAL, SCOPE, MARKER, TABLE, TABLE_SCOPE,
       CELL = 14, CELL_PARENT = 17, GROUPS = 19 };
enum { IS_VOID = 1, IN_HEAD = 2, FORMATTING = 4, ENDS_OWN_KIND = 8, REOPENS = 16, FOREIGN = 32,
       LEAVES_FOREIGN = 64, IMPLIED_BY_END_TAG = 128, FORM = 256, SELECT = 512,
       NO_FORMATTING = 1024, OPTIONAL_END = 2048 };
enum { EVERY_HTML_ELEMENT = 1 << ANY | 1 << IN_HTML | 1 << HOLDS_HTML };
enum { NOT_IN_A_TABLE = EVERY_HTML_ELEMENT | 1 << CELL };
typedef struct {
    int traits, groups, foreign_groups, first_target, first_shield, second_target, second_shield,
        end_target, end_shield, container, implied_parent;
} Row;

enum { NONE = -1, ROOT = 0, HEAD_ELEMENT = 1 };
enum { MOST_OF_ONE_NAME = 3, MOST_LIFTED = 32, SPARE_COPYING = 4096 };
enum { MOST_ADDED_BY_A_TAG = 256 }; /* Twice over: three of each formatting name, and parents. */
enum { CODES, PARENTS, AFTERS, STARTS, ENDS, START_TAGS, END_TAGS, OUTPUT_COLUMNS,
       GROUP_SETS = OUTPUT_COLUMNS, FORMATTING_LIST, COLUMNS };

typedef struct {
    PyObject *source;
    const int *tag_starts, *tag_ends;
    const Row *rows;
    int known_codes;

    int *columns[COLUMNS], count, capacity, formatting_count;
    /* The innermost open element of each target, and a stack of the values that those replaced. */
    int *open, *replaced;
    Index replaced_count, replaced_capacity;
    int body, form, ended_form, at, last_tag_end;
    Index may_copy;
} Walk;

#define OUT(column, element) (w->columns[column][element])
#define TOP (w->open[ANY])

INLINE const Row *row_of(Walk *w, int code) { return w->rows + (code < w->known_codes ? code : 0); }

static bool grow(int **items, Index capacity) {
    int *grown = PyMem_Realloc(*items, capacity * sizeof **items);
    if (grown) *items = grown;
    else PyErr_NoMemory();
    return grown != NULL;
}

INLINE bool reserve(Walk *w, Index expected) {
    if (w->count + MOST_ADDED_BY_A_TAG > w->capacity) {
        w->capacity = (int)(Py_MAX(expected, w->capacity + w->capacity / 4) + MOST_ADDED_BY_A_TAG);
        for (int column = 0; column < COLUMNS; column++)
            if (!grow(w->columns + column, w->capacity)) return false;
    }
    Index needed = w->replaced_count + MOST_ADDED_BY_A_TAG * GROUPS;
    return needed <= w->replaced_capacity || grow(&w->replaced, w->replaced_capacity = needed + needed / 4);
}

/* ---- The stack of open elements ---- */

INLINE bool is_in(Walk *w, int element, int group) { return OUT(GROUP_SETS, element) >> group & 1; }

INLINE int reachable(Walk *w, int target, int shield) {
    return w->open[target] >= w->open[shield] ? w->open[target] : NONE;
}

INLINE void link_target(Walk *w, int target, int element) {
    w->replaced[w->replaced_count++] = w->open[target];
    w->open[target] = element;
}

INLINE void unlink_target(Walk *w, int target) { w->open[target] = w->replaced[--w->replaced_count]; }

/* Most elements are in no group after HOLDS_HTML. The compiler unrolls the loop for those. */
INLINE void link_groups(Walk *w, int element, int groups) {
    for (int group = ANY; groups >> group; group++)
        if (groups >> group & 1) link_target(w, group, element);
}

INLINE void unlink_groups(Walk *w, int groups, int last) {
    for (int group = last; group >= ANY; group--)
        if (groups >> group & 1) unlink_target(w, group);
}

INLINE void link_element(Walk *w, int element) {
    int groups = OUT(GROUP_SETS, element);
    if (groups == EVERY_HTML_ELEMENT) link_groups(w, element, EVERY_HTML_ELEMENT);
    else link_groups(w, element, groups);
    link_target(w, GROUPS + OUT(CODES, element), element);
}

INLINE int unlink_element(Walk *w) {
    int element = TOP, groups = OUT(GROUP_SETS, element);
    unlink_target(w, GROUPS + OUT(CODES, element));
    if (groups == EVERY_HTML_ELEMENT) unlink_groups(w, EVERY_HTML_ELEMENT, HOLDS_HTML);
    else unlink_groups(w, groups, GROUPS - 1);
    return element;
}

INLINE void finish(Walk *w, int element, int end) {
    OUT(ENDS, element) = end, OUT(AFTERS, element) = w->count;
    while (is_in(w, element, MARKER) && w->formatting_count
           && OUT(FORMATTING_LIST, w->formatting_count - 1) > element)
        w->formatting_count--;
}

INLINE int add(Walk *w, int code, int tag, int groups) {
    int element = w->count++;
    OUT(CODES, element) = code, OUT(PARENTS, element) = TOP, OUT(GROUP_SETS, element) = groups;
    OUT(STARTS, element) = w->at, OUT(ENDS, element) = OUT(AFTERS, element) = 0;
    OUT(START_TAGS, element) = tag, OUT(END_TAGS, element) = NONE;
    link_element(w, element);
    return element;
}

INLINE int end_of(Walk *w, int tag) { return tag == NONE ? w->at : w->tag_ends[tag]; }

INLINE void insert(Walk *w, int code, int tag, int groups, bool is_empty) {
    add(w, code, tag, groups);
    if (is_empty) finish(w, unlink_element(w), end_of(w, tag));
}

static void close_inside(Walk *w, int element) {
    while (TOP > element) finish(w, unlink_element(w), w->at);
}

INLINE void close_element(Walk *w, int element, int tag) {
    if (TOP != element) close_inside(w, element);
    finish(w, unlink_element(w), end_of(w, tag));
    OUT(END_TAGS, element) = tag;
    if (TOP == w->ended_form) finish(w, unlink_element(w), end_of(w, tag));
}

INLINE bool close_before(Walk *w, int target, int shield) {
    int element = reachable(w, target, shield);
    if (element != NONE) close_element(w, element, NONE);
    return element != NONE;
}

/* ---- Formatting elements ---- */

/* How many there are, with the places of the first and the last. */
INLINE int formatting_named(Walk *w, int code, int *first, int *last) {
    int found = 0;
    for (int place = w->formatting_count; place-- && OUT(FORMATTING_LIST, place) > w->open[MARKER];)
        if (OUT(CODES, OUT(FORMATTING_LIST, place)) == code) {
            if (!found++) *last = place;
            *first = place;
        }
    return found;
}

INLINE void forget_formatting(Walk *w, int place) {
    for (w->formatting_count--; place < w->formatting_count; place++)
        OUT(FORMATTING_LIST, place) = OUT(FORMATTING_LIST, place + 1);
}

INLINE void remember_formatting(Walk *w, int code) {
    int first = 0, last = 0;
    if (formatting_named(w, code, &first, &last) == MOST_OF_ONE_NAME) forget_formatting(w, first);
    OUT(FORMATTING_LIST, w->formatting_count++) = w->count;
}

INLINE void reopen_formatting(Walk *w) {
    int *formatting = w->columns[FORMATTING_LIST], place = w->formatting_count;
    while (place && formatting[place - 1] > w->open[MARKER] && OUT(AFTERS, formatting[place - 1])) place--;
    if (place == w->formatting_count || row_of(w, OUT(CODES, TOP))->traits & NO_FORMATTING
        || !is_in(w, TOP, HOLDS_HTML))
        return;
    for (; place < w->formatting_count; place++) {
        int code = OUT(CODES, formatting[place]), tag = OUT(START_TAGS, formatting[place]);
        w->may_copy -= w->tag_ends[tag] - w->tag_starts[tag];
        if (w->may_copy < 0) w->formatting_count = place;
        else formatting[place] = add(w, code, tag, row_of(w, code)->groups);
    }
}

static bool is_recent_formatting(Walk *w, int element) {
    for (int place = Py_MAX(w->formatting_count - MOST_LIFTED, 0); place < w->formatting_count; place++)
        if (OUT(FORMATTING_LIST, place) == element) return true;
    return false;
}

static void lift_blocks_out_of(Walk *w, int element, int tag) {
    int lifted[MOST_LIFTED], count = 0, inner = TOP;
    for (int depth = 1; inner != element; depth++, inner = OUT(PARENTS, inner))
        if (depth == MOST_LIFTED) return;
    w->ended_form = NONE;
    close_inside(w, w->open[SPECIAL]);
    int outermost = TOP;
    while ((inner = unlink_element(w)) != element) {
        if (is_in(w, inner, SPECIAL) || is_recent_formatting(w, inner)) outermost = lifted[count++] = inner;
        else OUT(ENDS, inner) = OUT(STARTS, outermost), OUT(AFTERS, inner) = outermost;
    }
    OUT(ENDS, element) = end_of(w, tag), OUT(AFTERS, element) = outermost;
    while (count--) {
        OUT(PARENTS, lifted[count]) = TOP;
        link_element(w, lifted[count]);
    }
}

INLINE bool end_formatting(Walk *w, int code, int tag) {
    int first = 0, last = 0;
    if (!formatting_named(w, code, &first, &last)) return false;
    int element = OUT(FORMATTING_LIST, last);
    bool is_open = !OUT(AFTERS, element);
    if (is_open && w->open[SCOPE] > element) return true;
    forget_formatting(w, last);
    if (is_open && w->open[SPECIAL] < element) close_element(w, element, tag);
    else if (is_open) lift_blocks_out_of(w, element, tag);
    return true;
}

/* ---- Elements with rules of their own ---- */

static void open_body(Walk *w) {
    int end = TOP == HEAD_ELEMENT ? Py_MAX(w->last_tag_end, OUT(STARTS, HEAD_ELEMENT)) : w->at;
    close_inside(w, HEAD_ELEMENT);
    finish(w, unlink_element(w), end);
    w->body = add(w, BODY, NONE, row_of(w, BODY)->groups);
}

static void give_tag(Walk *w, int element, int tag) {
    if (element == NONE || OUT(START_TAGS, element) != NONE) return;
    OUT(START_TAGS, element) = tag;
    if (!w->last_tag_end && w->body == NONE) OUT(STARTS, ROOT) = w->at;
    if (w->count == HEAD_ELEMENT + 1) OUT(STARTS, HEAD_ELEMENT) = w->at;
}

static void imply(Walk *w, int code) {
    const Row *row = row_of(w, code);
    if (!code || !is_in(w, TOP, row->container)) return;
    imply(w, row->implied_parent);
    add(w, code, NONE, row->groups);
}

static void end_form(Walk *w, int element, int tag) {
    if (element != NONE && element == w->form) {
        while (row_of(w, OUT(CODES, TOP))->traits & OPTIONAL_END) finish(w, unlink_element(w), w->at);
        if (TOP == element) close_element(w, element, tag);
        else w->ended_form = element;
    }
    w->form = NONE;
}

/* ---- What the page holds ---- */

INLINE void text(Walk *w, int start, int end) {
    if (TOP == HEAD_ELEMENT) {
        for (w->at = start; w->at < end; w->at++) {
            Py_UCS4 c = PyUnicode_READ_CHAR(w->source, w->at);
            if (c == ' ' || c == '\t' || c == '\n' || c == '\f' || c == '\r' || c == 0xFEFF) continue;
            open_body(w);
            break;
        }
    } else if (w->formatting_count && start < end) {
        w->at = start;
        reopen_formatting(w);
    }
}

static void start_tag(Walk *w, int code, int tag, int form) {
    const Row *row = row_of(w, code);
    if (!is_in(w, TOP, HOLDS_HTML)) {
        if (!(row->traits & LEAVES_FOREIGN)) {
            insert(w, code, tag, row->foreign_groups, form == EMPTY);
            return;
        }
        close_inside(w, w->open[HOLDS_HTML]);
    }
    bool is_in_head = w->body == NONE && w->open[SCOPE] == ROOT;
    if (is_in_head && !(row->traits & IN_HEAD) && code != HTML && code != HEAD) open_body(w);
    if (row->traits & FORM && w->form != NONE) return;
    bool ended_one = close_before(w, row->first_target, row->first_shield);
    close_before(w, row->second_target, row->second_shield);
    if (code == HTML || code == BODY || (code == HEAD && w->body == NONE)) {
        give_tag(w, code == HTML ? ROOT : code == HEAD ? HEAD_ELEMENT : w->body, tag);
        return;
    }
    if (row->traits & SELECT && ended_one) return;

    int groups = row->traits & FOREIGN ? row->foreign_groups : row->groups;
    if (row->container && reachable(w, TABLE, TABLE_SCOPE) != NONE) {
        close_inside(w, w->open[row->container]);
        imply(w, row->implied_parent);
    } else if (row->container) {
        groups &= NOT_IN_A_TABLE;
    }
    if (row->traits & ENDS_OWN_KIND) end_formatting(w, code, NONE);
    if (row->traits & REOPENS) reopen_formatting(w);

    bool is_empty = form == EMPTY || row->traits & IS_VOID;
    if (row->traits & FORM && !is_empty) {
        w->form = w->count;
        is_empty = is_in(w, TOP, CELL_PARENT);
    }
    if (row->traits & FORMATTING && !is_empty) remember_formatting(w, code);
    insert(w, code, tag, groups, is_empty);
}

INLINE void end_tag(Walk *w, int code, int tag) {
    const Row *row = row_of(w, code);
    int own_name = GROUPS + code;
    if (w->open[own_name] > w->open[IN_HTML]) {
        close_element(w, w->open[own_name], tag);
        return;
    }
    if (code == HTML || code == BODY || (code == HEAD && w->body == NONE)) return;
    if (row->traits & FORMATTING && end_formatting(w, code, tag)) return;
    int element = reachable(w, row->end_target ? row->end_target : own_name, row->end_shield);
    if (row->traits & FORM) end_form(w, element, tag);
    else if (element != NONE) close_element(w, element, tag);
    else if (row->traits & IMPLIED_BY_END_TAG && (w->body != NONE || row->traits & IS_VOID))
        start_tag(w, code, NONE, EMPTY);
}

static bool run(Walk *w, PyObject *kinds) {
    int tags = (int)PyUnicode_GET_LENGTH(kinds), length = (int)PyUnicode_GET_LENGTH(w->source);
    int width = PyUnicode_KIND(kinds), most_kind = 0, position = 0;
    const void *data = PyUnicode_DATA(kinds);
    for (int tag = 0; tag < tags; tag++) most_kind = Py_MAX(most_kind, (int)PyUnicode_READ(width, data, tag));
    Index targets = GROUPS + Py_MAX(most_kind / FORMS + 1, w->known_codes);
    if (!grow(&w->open, targets) || !reserve(w, tags * 3LL / 5)) return false;
    for (Index target = 0; target < targets; target++) w->open[target] = NONE;

    add(w, HTML, NONE, row_of(w, HTML)->groups);
    add(w, HEAD, NONE, row_of(w, HEAD)->groups);
    for (int tag = 0; tag < tags; tag++) {
        unsigned kind = PyUnicode_READ(width, data, tag);
        if (kind == STRAY) continue;
        if (!reserve(w, 0)) return false;
        text(w, position, w->tag_starts[tag]);
        w->at = w->tag_starts[tag], position = w->tag_ends[tag];
        if (kind < FORMS) continue;
        if (kind % FORMS == END) end_tag(w, kind / FORMS, tag);
        else start_tag(w, kind / FORMS, tag, kind % FORMS);
        w->last_tag_end = position;
    }
    if (!reserve(w, 0)) return false;
    text(w, position, length);
    w->at = length;
    if (w->body == NONE) open_body(w);
    close_inside(w, NONE);
    return true;
}

/* ---- The module ---- */

static PyObject *walk(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *source, *kinds, *out[OUTPUT_COLUMNS];
    Py_buffer views[3];
    if (!PyArg_ParseTuple(args, "UUy*y*y*(OOOOOOO):walk", &source, &kinds, views, views + 1, views + 2,
                          out, out + 1, out + 2, out + 3, out + 4, out + 5, out + 6))
        return NULL;
    Ints starts = ints_of(views), ends = ints_of(views + 1);
    Walk w = {
        .source = source, .tag_starts = starts.items, .tag_ends = ends.items,
        .rows = views[2].buf, .known_codes = (int)(views[2].len / sizeof(Row)),
        .body = NONE, .form = NONE, .ended_form = NONE,
        .may_copy = PyUnicode_GET_LENGTH(source) + SPARE_COPYING,
    };
    if (starts.length != PyUnicode_GET_LENGTH(kinds)) ends.length = -1;
    bool is_done = are_spans_in(source, starts, ends) && run(&w, kinds);
    PyMem_Free(w.open);
    PyMem_Free(w.replaced);
    for (int column = COLUMNS; column--;) {
        is_done = is_done && (column >= OUTPUT_COLUMNS || append_numbers(out[column], w.columns[column], w.count));
        PyMem_Free(w.columns[column]);
    }
    for (int n = 0; n < 3; n++) PyBuffer_Release(views + n);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef methods[] = {
    {"walk", walk, METH_VARARGS, "As in nesting.py."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "_cnesting", .m_methods = methods, .m_slots = stateless_module,
};

PyMODINIT_FUNC PyInit__cnesting(void) { return PyModuleDef_Init(&definition); }
