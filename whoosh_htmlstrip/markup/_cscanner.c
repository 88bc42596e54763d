/* The C twin of pyscanner.py, syntax.py and references.py, which explain the rules.
 * Functions have the names that they have there, and the output is the same.
 *
 * The page is read in place. Output gathers in fixed buffers, which are flushed to the lists and
 * arrays of a Scan, so nothing here grows memory by itself. After a Python error `failed` is set,
 * Python is not called again, and the main loop stops. Searches return -1 for "not found".
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* As in tables.py. */
enum { SILENT = 1, ESCAPED = 2, WATCHED = 4, RAW = 8, DECODED = 16, DROPPED = 32, ENDLESS = 64,
       SCRIPT = 128, FLAG_BITS = 8 };
enum { START, END, EMPTY };
enum { COMMENT, STRAY, OTHER = 3 };

enum { CHARS_SIZE = 8192, NUMBERS_SIZE = 4096, SHORT_RUN = 16, CACHE_BITS = 8 };
enum { LONGEST_NAME = 32, LONGEST_BARE_NAME = 6, BEYOND_UNICODE = 0x110000 };
enum { STOPS_TEXT = 1, STARTS_HINT = 2 };

typedef Py_ssize_t Index;
typedef struct { PyObject *list; Index used; Py_UCS4 items[CHARS_SIZE]; } Chars;
typedef struct { PyObject *array; Index used; unsigned int items[NUMBERS_SIZE]; } Numbers;

/* Passed by value to inlined functions, so that each of the three widths gets its own code. */
typedef struct { int width; const void *data; Index length; } Page;
#define INLINE static inline Py_ALWAYS_INLINE

typedef struct {
    PyObject *source, *tags, *hints, *invisible, *named_references, *remapped_numbers;
    int keep_cdata, bare_entities;
    unsigned char roles[256]; /* By a character's low byte: what it may be. */
    struct { uint64_t name; long entry; } cache[1 << CACHE_BITS];

    Index copied, length, reported, tag_quotes_from, script_quotes_from;
    bool failed, just_deleted, no_tag_close, no_cdata_close, no_php_close;
    PyObject *unclosed; /* The entries of raw elements that have no more end tags. */

    Chars text, kinds;
    Numbers source_cuts, text_cuts, starts, ends, candidates;
} Scanner;

/* ---- Reading ---- */

INLINE Py_UCS4 at(Page p, Index i) { return PyUnicode_READ(p.width, p.data, i); }
INLINE Py_UCS4 peek(Page p, Index i) { return i < p.length ? at(p, i) : 0; }
INLINE bool is_letter(Py_UCS4 c) { return (c | 32) - 'a' < 26; }
INLINE bool is_alnum(Py_UCS4 c) { return is_letter(c) || c - '0' < 10; }
INLINE bool is_quote(Py_UCS4 c) { return c == '"' || c == '\''; }
INLINE Py_UCS4 fold_case(Py_UCS4 c) { return c - 'A' < 26 ? c + 32 : c; }

#define BIT(c) (UINT64_C(1) << (c))
#define SPACE (BIT('\t') | BIT('\n') | BIT('\f') | BIT('\r') | BIT(' '))
#define NAME_END (SPACE | BIT('/') | BIT('>'))
INLINE bool is_in(Py_UCS4 c, uint64_t set) { return c < 64 && (set >> c & 1); }

INLINE Index skip_while(Page p, Index i, uint64_t set) {
    while (i < p.length && is_in(at(p, i), set)) i++;
    return i;
}

INLINE Index skip_until(Page p, Index i, uint64_t set) {
    while (i < p.length && !is_in(at(p, i), set)) i++;
    return i;
}

INLINE bool starts_with(Page p, Index i, const char *prefix, bool any_case) {
    for (; *prefix; prefix++, i++)
        if ((any_case ? fold_case(peek(p, i)) : peek(p, i)) != (Py_UCS4)*prefix) return false;
    return true;
}

/* memchr serves every width: a byte that is only part of some other character is passed over. */
INLINE Index find(Page p, Index i, Py_UCS4 ascii) {
    const char *bytes = p.data;
    for (; i < p.length; i++) {
        const char *hit = memchr(bytes + i * p.width, (int)ascii, (p.length - i) * p.width);
        if (!hit) break;
        i = (size_t)(hit - bytes) / p.width;
        if (at(p, i) == ascii) return i;
    }
    return -1;
}

/* ---- Writing ---- */

static PyObject *checked(Scanner *s, PyObject *result) {
    if (!result) s->failed = true;
    return result;
}

static void flush_chars(Scanner *s, Chars *out) {
    if (out->used && !s->failed) {
        PyObject *piece = PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, out->items, out->used);
        s->failed = !piece || PyList_Append(out->list, piece) < 0;
        Py_XDECREF(piece);
    }
    out->used = 0;
}

static void flush_numbers(Scanner *s, Numbers *out) {
    if (out->used && !s->failed) {
        PyObject *view = PyMemoryView_FromMemory((char *)out->items,
                                                 out->used * sizeof *out->items, PyBUF_READ);
        if (checked(s, view))
            Py_XDECREF(checked(s, PyObject_CallMethod(out->array, "frombytes", "O", view)));
        Py_XDECREF(view);
    }
    out->used = 0;
}

INLINE void put_char(Scanner *s, Chars *out, Py_UCS4 c) {
    if (out->used == CHARS_SIZE) flush_chars(s, out);
    out->items[out->used++] = c;
}

/* The number last put is always still in the buffer. */
INLINE void put_number(Scanner *s, Numbers *out, Index number) {
    if (out->used == NUMBERS_SIZE) flush_numbers(s, out);
    out->items[out->used++] = (unsigned int)number;
}

INLINE void copy_until(Scanner *s, Page p, Index end) {
    Index i = s->copied;
    s->length += end - i;
    if (end - i <= SHORT_RUN && p.length - i >= SHORT_RUN && CHARS_SIZE - s->text.used >= SHORT_RUN) {
        /* Most runs are short, and copying too much is cheaper than a mispredicted loop. */
        Py_UCS4 run[SHORT_RUN];
        for (int n = 0; n < SHORT_RUN; n++) run[n] = at(p, i + n);
        memcpy(s->text.items + s->text.used, run, sizeof run);
        s->text.used += end - i;
        return;
    }
    while (i < end) {
        if (s->text.used == CHARS_SIZE) flush_chars(s, &s->text);
        Index count = Py_MIN(end - i, CHARS_SIZE - s->text.used);
        Py_UCS4 *to = s->text.items + s->text.used;
        for (Index n = 0; n < count; n++) to[n] = at(p, i + n);
        s->text.used += count;
        i += count;
    }
}

/* The replacement is up to two characters; 0 stands for none. */
INLINE void replace(Scanner *s, Page p, Index start, Index end, Py_UCS4 first, Py_UCS4 second) {
    if (s->just_deleted && start == s->copied && !first) {
        s->source_cuts.items[s->source_cuts.used - 1] = (unsigned int)end;
        s->copied = end;
        return;
    }
    copy_until(s, p, start);
    put_number(s, &s->source_cuts, start);
    put_number(s, &s->source_cuts, end);
    put_number(s, &s->text_cuts, s->length);
    if (first) put_char(s, &s->text, first), s->length++;
    if (second) put_char(s, &s->text, second), s->length++;
    put_number(s, &s->text_cuts, s->length);
    s->copied = end;
    s->just_deleted = !first;
}

INLINE void delete(Scanner *s, Page p, Index start, Index end) { replace(s, p, start, end, 0, 0); }

INLINE void report(Scanner *s, Py_UCS4 kind, Index start, Index end) {
    put_char(s, &s->kinds, kind);
    put_number(s, &s->starts, start);
    put_number(s, &s->ends, end);
    s->reported++;
}

/* ---- Tables ---- */

/* Steals the key, which may be NULL after an error. The result is borrowed, or NULL. */
static PyObject *look_up(Scanner *s, PyObject *dict, PyObject *key) {
    if (!checked(s, key)) return NULL;
    PyObject *value = PyDict_GetItemWithError(dict, key);
    Py_DECREF(key);
    if (!value && PyErr_Occurred()) s->failed = true;
    return value;
}

static PyObject *folded_name(Scanner *s, Index start, Index end) {
    PyObject *written = checked(s, PyUnicode_Substring(s->source, start, end));
    Py_UCS4 *name = written ? PyUnicode_AsUCS4Copy(written) : NULL;
    Py_XDECREF(written);
    for (Index i = 0; name && i < end - start; i++) name[i] = fold_case(name[i]);
    PyObject *key = name ? PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, name, end - start) : NULL;
    PyMem_Free(name);
    return key;
}

static long uncached_entry(Scanner *s, Index start, Index end) {
    if (s->failed) return 0;
    PyObject *value = look_up(s, s->tags, PyUnicode_Substring(s->source, start, end));
    if (!value && !s->failed) value = look_up(s, s->tags, folded_name(s, start, end));
    long entry = value ? PyLong_AsLong(value) : OTHER << FLAG_BITS;
    if (entry == -1 && PyErr_Occurred()) s->failed = true;
    return entry;
}

/* A name of up to nine ASCII characters fits an integer, and is looked up once per page. */
INLINE long tag_entry(Scanner *s, Page p, Index start, Index end) {
    uint64_t name = 0;
    for (Index i = start; i < end; i++) {
        if (at(p, i) > 127 || i - start == 9) return uncached_entry(s, start, end);
        name = name << 7 | at(p, i);
    }
    size_t slot = name * UINT64_C(0x9E3779B97F4A7C15) >> (64 - CACHE_BITS);
    if (s->cache[slot].name != name) {
        s->cache[slot].name = name;
        s->cache[slot].entry = uncached_entry(s, start, end);
    }
    return s->cache[slot].entry;
}

static bool is_invisible(Scanner *s, Py_UCS4 c) {
    for (Index i = 0; i < PyUnicode_GET_LENGTH(s->invisible); i++)
        if (PyUnicode_READ_CHAR(s->invisible, i) == c) return true;
    return false;
}

INLINE bool has_hint(Scanner *s, Page p, Index start, Index end) {
    Index hints = PyTuple_GET_SIZE(s->hints);
    for (Index i = start; hints && i < end; i++) {
        if (!(s->roles[at(p, i) & 255] & STARTS_HINT)) continue;
        for (Index h = 0; h < hints; h++) {
            PyObject *hint = PyTuple_GET_ITEM(s->hints, h);
            const char *ascii = PyUnicode_DATA(hint);
            if (PyUnicode_GET_LENGTH(hint) <= end - i && starts_with(p, i, ascii, true)) return true;
        }
    }
    return false;
}

/* ---- References. In these `p.length` is the end of the text that holds the reference. ---- */

static bool unpack(Scanner *s, PyObject *text, Py_UCS4 value[2]) {
    if (!text) return false;
    Index length = PyUnicode_GetLength(text);
    if (length < 0) s->failed = true;
    for (Index i = 0; i < length && i < 2; i++) value[i] = PyUnicode_READ_CHAR(text, i);
    return length > 0;
}

static bool is_named(Scanner *s, Index start, Index end, Py_UCS4 value[2]) {
    if (s->failed) return false;
    PyObject *name = PyUnicode_Substring(s->source, start, end);
    return unpack(s, look_up(s, s->named_references, name), value);
}

static Index read_number(Scanner *s, Page p, Index start, Py_UCS4 *number) {
    if (!starts_with(p, start, "&#", false)) return -1;
    bool hex = fold_case(peek(p, start + 2)) == 'x';
    Index digits = start + 2 + hex, i = digits;
    for (*number = 0;; i++) {
        Py_UCS4 c = fold_case(peek(p, i));
        if (c - '0' >= 10 && !(hex && c - 'a' < 6)) break;
        if (*number < BEYOND_UNICODE)
            *number = *number * (hex ? 16 : 10) + (c <= '9' ? c - '0' : c - 'a' + 10);
    }
    if (i == digits) return -1;
    if (peek(p, i) == ';') return i + 1;
    return s->bare_entities || i == p.length || is_in(at(p, i), SPACE) ? i : -1;
}

static Index read_reference(Scanner *s, Page p, Index start, Py_UCS4 value[2]) {
    Index name = start + 1, end = name;
    while (end - name < LONGEST_NAME && is_alnum(peek(p, end))) end++;
    if (end > name) {
        if (peek(p, end) == ';' && is_named(s, name, end + 1, value)) return end + 1;
        for (end = Py_MIN(end, name + LONGEST_BARE_NAME); s->bare_entities && end > name; end--)
            if (is_named(s, name, end, value)) return end;
        return -1;
    }
    Py_UCS4 number, low;
    if ((end = read_number(s, p, start, &number)) < 0) return -1;
    if (Py_UNICODE_IS_HIGH_SURROGATE(number)) {
        Index low_end = read_number(s, p, end, &low);
        if (low_end >= 0 && Py_UNICODE_IS_LOW_SURROGATE(low)) {
            value[0] = Py_UNICODE_JOIN_SURROGATES(number, low);
            return low_end;
        }
    }
    if (!number || Py_UNICODE_IS_SURROGATE(number) || number >= BEYOND_UNICODE)
        value[0] = 0xFFFD;
    else if (!unpack(s, look_up(s, s->remapped_numbers, PyLong_FromLong(number)), value))
        value[0] = number;
    return end;
}

/* ---- Syntax ---- */

static Index after(Page p, const char *closer, Index i, bool *absent) {
    for (; !*absent && (i = find(p, i, *closer)) >= 0; i++)
        if (starts_with(p, i, closer, false)) return i + strlen(closer);
    *absent = true;
    return -1;
}

static Index plain_end(Page p, Index i) {
    i = skip_until(p, i, BIT('<') | BIT('>'));
    return peek(p, i) == '>' ? i + 1 : -1;
}

INLINE Index tag_end(Scanner *s, Page p, Index name_end, bool *self_closing) {
    if (peek(p, name_end) == '>') return name_end + 1;
    if (name_end < s->tag_quotes_from) return plain_end(p, name_end);
    uint64_t stop = BIT('<') | BIT('>');
    for (Index i = name_end;;) {
        Index gap = i;
        i = skip_while(p, i, SPACE | BIT('/'));
        if (i == p.length || is_in(at(p, i), stop)) {
            if (peek(p, i) == '>') {
                *self_closing = i > gap && at(p, i - 1) == '/';
                return i + 1;
            }
            s->tag_quotes_from = i;
            return plain_end(p, name_end);
        }
        i = skip_until(p, i + 1, NAME_END | BIT('=') | stop);
        Index equals = skip_while(p, i, SPACE);
        if (peek(p, equals) != '=') continue;
        i = skip_while(p, equals + 1, SPACE);
        if (!is_quote(peek(p, i))) {
            i = skip_until(p, i, SPACE | stop);
            continue;
        }
        Index close = find(p, i + 1, at(p, i));
        if (close < 0) {
            s->tag_quotes_from = i + 1;
            return after(p, ">", name_end, &s->no_tag_close);
        }
        if (gap == name_end) stop = BIT('>');
        i = close + 1;
    }
}

INLINE Index comment_end(Scanner *s, Page p, Index start) {
    if (at(p, start + 1) == '/') return plain_end(p, start + 2);
    if (starts_with(p, start, "<!--", false)) {
        for (Index i = start + 4; (i = find(p, i, '>')) >= 0; i++)
            if (starts_with(p, i - 2, "--", false)
                || (i - 3 >= start + 4 && starts_with(p, i - 3, "--!", false)))
                return i + 1;
        return p.length;
    }
    Index end = -1;
    if (starts_with(p, start, "<![CDATA[", false))
        end = after(p, "]]>", start, &s->no_cdata_close);
    else if (starts_with(p, start, "<?=", false) || starts_with(p, start, "<?php", true))
        end = after(p, "?>", start + 2, &s->no_php_close);
    return end >= 0 ? end : after(p, ">", start, &s->no_tag_close);
}

INLINE Index raw_text_end(Scanner *s, Page p, Index name, Index name_end, long entry, Index i) {
    PyObject *key = s->failed ? NULL : checked(s, PyLong_FromLong(entry));
    int unclosed = key ? PySet_Contains(s->unclosed, key) : -1;
    for (; !unclosed && (i = find(p, i, '<')) >= 0; i++) {
        if (peek(p, i + 1) != '/') continue;
        Index n = name, j = i + 2;
        while (n < name_end && fold_case(peek(p, j)) == fold_case(at(p, n))) n++, j++;
        if (n == name_end && is_in(peek(p, j), NAME_END)) break;
    }
    if (unclosed < 0 || (i < 0 && PySet_Add(s->unclosed, key) < 0)) s->failed = true;
    Py_XDECREF(key);
    return unclosed ? -1 : i;
}

INLINE bool is_script_tag(Page p, Index i) {
    i += 1 + (peek(p, i + 1) == '/');
    return starts_with(p, i, "script", true) && is_in(peek(p, i + 6), NAME_END);
}

static Index string_end(Page p, Index start) {
    for (Index i = start + 1; i < p.length && at(p, i) != '\n'; i += at(p, i) == '\\' ? 2 : 1)
        if (at(p, i) == at(p, start)) return is_alnum(peek(p, i + 1)) ? -1 : i + 1;
    return -1;
}

INLINE Index skip_quoted(Scanner *s, Page p, Index start) {
    if (start < s->script_quotes_from) return start;
    Index i = start;
    while (i < p.length) {
        Py_UCS4 c = at(p, i);
        if (c == '-' && starts_with(p, i, "-->", false)) return i;
        if (c == '<' && (starts_with(p, i, "<!--", false) || is_script_tag(p, i))) break;
        bool opens = is_quote(c) && !is_alnum(at(p, i - 1)) && at(p, i - 1) != '\\';
        Index next = opens ? string_end(p, i) : i + 1;
        if (next < 0) break;
        i = next;
    }
    s->script_quotes_from = i;
    return start;
}

INLINE Index script_end(Scanner *s, Page p, Index i) {
    for (int escapes = 0;; i++) {
        i = escapes ? skip_until(p, i, BIT('<') | BIT('-')) : find(p, i, '<');
        if (i < 0 || i == p.length) return -1;
        if (at(p, i) == '-') {
            if (starts_with(p, i, "-->", false)) escapes = 0;
        } else if (!escapes && starts_with(p, i, "<!--", false)) {
            escapes = 1;
            i = skip_quoted(s, p, i + 2) - 1;
        } else if (is_script_tag(p, i)) {
            if (at(p, i + 1) != '/') escapes = escapes ? 2 : 0;
            else if (escapes == 2) escapes = 1;
            else return i;
        }
    }
}

/* ---- Constructs. Each deals with one and returns where to go on. ---- */

static Index read_character(Scanner *s, Page p, Index start) {
    Py_UCS4 value[2] = {at(p, start), 0};
    bool is_reference = value[0] == '&';
    Index end = is_reference ? read_reference(s, p, start, value) : start + 1;
    if (end < 0) return start + 1;
    if (is_invisible(s, value[0])) delete(s, p, start, end);
    else if (is_reference) replace(s, p, start, end, value[0], value[1]);
    return end;
}

INLINE Index next_stop(Scanner *s, Page p, Index i) {
    for (; i + 8 <= p.length; i += 8) /* Unrolled by the compiler: one bounds check in eight. */
        for (int n = 0; n < 8; n++)
            if (s->roles[at(p, i + n) & 255] & STOPS_TEXT) return i + n;
    while (i < p.length && !(s->roles[at(p, i) & 255] & STOPS_TEXT)) i++;
    return i;
}

INLINE Index read_text(Scanner *s, Page p, Index i, Index end, bool decoded) {
    p.length = end;
    while (!s->failed && (i = next_stop(s, p, i)) < end)
        i = decoded || at(p, i) != '&' ? read_character(s, p, i) : i + 1;
    return end;
}

static Index read_cdata(Scanner *s, Page p, Index start) {
    Index content = start + strlen("<![CDATA["), end = after(p, "]]>", content, &s->no_cdata_close);
    delete(s, p, start, content);
    if (end < 0) end = read_text(s, p, content, p.length, false);
    else delete(s, p, read_text(s, p, content, end - strlen("]]>"), false), end);
    report(s, COMMENT, start, end);
    return end;
}

static Index read_stray(Scanner *s, Index start) {
    report(s, STRAY, start, start + 1);
    return start + 1;
}

INLINE Index read_other(Scanner *s, Page p, Index start) {
    if (!is_in(peek(p, start + 1), BIT('!') | BIT('?') | BIT('/'))) return start + 1;
    if (s->keep_cdata && starts_with(p, start, "<![CDATA[", false)) return read_cdata(s, p, start);
    Index end = comment_end(s, p, start);
    if (end < 0) return read_stray(s, start);
    delete(s, p, start, end);
    report(s, COMMENT, start, end);
    return end;
}

INLINE Index read_raw_content(Scanner *s, Page p, Index name, Index name_end, long entry,
                              Index start) {
    Index end = entry & SCRIPT ? script_end(s, p, start)
                               : raw_text_end(s, p, name, name_end, entry, start);
    if (end < 0 && !(entry & ENDLESS)) return -1;
    if (end < 0) end = p.length;
    if (!(entry & DROPPED)) read_text(s, p, start, end, entry & DECODED);
    else if (start < end) delete(s, p, start, end);
    return end;
}

INLINE void run(Scanner *s, Page p) {
    Index i = 0, dropped_until = -1;
    while (!s->failed && (i = next_stop(s, p, i)) < p.length) {
        Index start = i;
        if (at(p, start) != '<') {
            i = read_character(s, p, start);
            continue;
        }
        bool closing = peek(p, start + 1) == '/', self_closing = false;
        Index name = start + 1 + closing;
        if (!is_letter(peek(p, name))) {
            i = read_other(s, p, start);
            continue;
        }
        Index name_end = skip_until(p, name + 1, NAME_END | BIT('<'));
        Index end = i = tag_end(s, p, name_end, &self_closing);
        if (end < 0) {
            i = read_stray(s, start);
            continue;
        }

        long entry = tag_entry(s, p, name, name_end);
        int form = closing ? END : self_closing ? EMPTY : START;
        if (!(entry & ESCAPED))
            replace(s, p, start, end, entry & SILENT || start == dropped_until ? 0 : ' ', 0);
        if (entry & RAW && form == START) {
            i = read_raw_content(s, p, name, name_end, entry, end);
            if (i < 0) i = end, form = EMPTY;
            else if (entry & DROPPED) dropped_until = i;
        }
        if (!closing && (entry & WATCHED || has_hint(s, p, start, end)))
            put_number(s, &s->candidates, s->reported);
        report(s, (entry >> FLAG_BITS) + form, start, end);
    }
    copy_until(s, p, p.length);
}

/* ---- The module ---- */

static bool assign_roles(Scanner *s) {
    s->roles['<'] = s->roles['&'] = STOPS_TEXT;
    for (Index i = 0; i < PyUnicode_GET_LENGTH(s->invisible); i++)
        s->roles[PyUnicode_READ_CHAR(s->invisible, i) & 255] |= STOPS_TEXT;
    for (Index i = 0; i < PyTuple_GET_SIZE(s->hints); i++) {
        PyObject *hint = PyTuple_GET_ITEM(s->hints, i);
        if (!PyUnicode_Check(hint) || PyUnicode_GetLength(hint) < 1 || !PyUnicode_IS_ASCII(hint)) {
            PyErr_SetString(PyExc_ValueError, "a hint must be ASCII text");
            return false;
        }
        Py_UCS4 first = PyUnicode_READ_CHAR(hint, 0);
        s->roles[first] |= STARTS_HINT;
        if (is_letter(first)) s->roles[first ^ 32] |= STARTS_HINT;
    }
    return true;
}

static PyObject *scan(PyObject *Py_UNUSED(module), PyObject *args) {
    Scanner *s = PyMem_Malloc(sizeof *s);
    if (!s) return PyErr_NoMemory();
    memset(s, 0, offsetof(Scanner, text)); /* Clearing the buffers would cost more than a snippet. */
    Numbers *numbers[] = {&s->source_cuts, &s->text_cuts, &s->starts, &s->ends, &s->candidates};
    s->text.used = s->kinds.used = 0;
    for (size_t n = 0; n < sizeof numbers / sizeof *numbers; n++) numbers[n]->used = 0;

    s->failed = !PyArg_ParseTuple(
        args, "U(O!O!ppUO!O!)(O!OOO!OOO):scan", &s->source,
        &PyDict_Type, &s->tags, &PyTuple_Type, &s->hints, &s->keep_cdata, &s->bare_entities,
        &s->invisible, &PyDict_Type, &s->named_references, &PyDict_Type, &s->remapped_numbers,
        &PyList_Type, &s->text.list, &s->source_cuts.array, &s->text_cuts.array,
        &PyList_Type, &s->kinds.list, &s->starts.array, &s->ends.array, &s->candidates.array)
        || !assign_roles(s) || !(s->unclosed = PySet_New(NULL));
    if (!s->failed) {
        const void *data = PyUnicode_DATA(s->source);
        Index length = PyUnicode_GET_LENGTH(s->source);
        switch (PyUnicode_KIND(s->source)) {
        case PyUnicode_1BYTE_KIND: run(s, (Page){1, data, length}); break;
        case PyUnicode_2BYTE_KIND: run(s, (Page){2, data, length}); break;
        default: run(s, (Page){4, data, length});
        }
    }
    flush_chars(s, &s->text);
    flush_chars(s, &s->kinds);
    for (size_t n = 0; n < sizeof numbers / sizeof *numbers; n++) flush_numbers(s, numbers[n]);

    bool failed = s->failed;
    Py_XDECREF(s->unclosed);
    PyMem_Free(s);
    return failed ? NULL : Py_NewRef(Py_None);
}

static PyMethodDef methods[] = {
    {"scan", scan, METH_VARARGS, "scan(source, tables, out): fill `out` from `source`."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "_cscanner", .m_methods = methods,
};

PyMODINIT_FUNC PyInit__cscanner(void) { return PyModuleDef_Init(&definition); }
