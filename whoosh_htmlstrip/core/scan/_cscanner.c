/* The C twin of pyscanner.py, syntax.py and references.py, which explain the rules.
 * Functions have the names that they have there, and the output is the same.
 *
 * The page is read in place. After a Python error `failed` is set, Python is not called again, and
 * the main loop stops. Searches return -1 for "not found".
 */
#include "twins.h"
#if defined(__SSE2__) && defined(__GNUC__)
#include <emmintrin.h>
#define HAS_VECTORS
#endif

/* As in tables.py. */
enum { SILENT = 1, ESCAPED = 2, RAW = 4, DECODED = 8, DROPPED = 16, ENDLESS = 32, SCRIPT = 64,
       FLAG_BITS = 7 };
enum { SOFT_HYPHEN = 0xAD, WORD_JOINER = 0x2060, BYTE_ORDER_MARK = 0xFEFF };

enum { CHARS_SIZE = 4096, NUMBERS_SIZE = 2048, SHORT_RUN = 16, CACHE_BITS = 8 };
enum { LONGEST_NAME = 32, LONGEST_BARE_NAME = 6, BEYOND_UNICODE = 0x110000 };

/* Output gathers in these, and is flushed to the lists and arrays of a Scan. */
typedef struct { PyObject *list; Index used; Py_UCS4 items[CHARS_SIZE]; } Chars;
typedef struct { PyObject *arrays[2]; Index used; int items[2][NUMBERS_SIZE]; } Pairs;

/* Passed by value to inlined functions, so that each of the three widths gets its own code. */
typedef struct { int width; const void *data; Index length; } Page;

typedef struct {
    PyObject *source, *tags, *more_tags, *named_references, *remapped_numbers;
    int keep_cdata, bare_entities;
    struct { uint64_t name; long entry; } cache[1 << CACHE_BITS];

    Index copied, length, tag_quotes_from, script_quotes_from;
    bool failed, is_lenient, just_deleted, no_tag_close, no_cdata_close, no_php_close, no_subset_close;
    PyObject *unclosed; /* The entries of raw elements that have no more end tags. */

    Chars text, kinds;
    Pairs cuts, spans; /* In the source and in the text; a tag's start and end. */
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

INLINE bool is_invisible(Py_UCS4 c) {
    return c == SOFT_HYPHEN || c == WORD_JOINER || c == BYTE_ORDER_MARK;
}

#ifdef HAS_VECTORS
INLINE __m128i vector_at(Page p, Index i) {
    return _mm_loadu_si128((const __m128i *)((const char *)p.data + i * p.width));
}

INLINE __m128i equals(Page p, __m128i vector, Py_UCS4 c) {
    if (p.width == 1) return c > 0xFF ? _mm_setzero_si128() : _mm_cmpeq_epi8(vector, _mm_set1_epi8((char)c));
    if (p.width == 2) return _mm_cmpeq_epi16(vector, _mm_set1_epi16((short)c));
    return _mm_cmpeq_epi32(vector, _mm_set1_epi32((int)c));
}

INLINE __m128i stops(Page p, __m128i v) {
    return equals(p, v, '<') | equals(p, v, '&') | equals(p, v, SOFT_HYPHEN)
           | equals(p, v, WORD_JOINER) | equals(p, v, BYTE_ORDER_MARK);
}

/* One bit for each byte of two vectors. */
INLINE unsigned bits(__m128i low, __m128i high) {
    return (unsigned)_mm_movemask_epi8(low) | (unsigned)_mm_movemask_epi8(high) << 16;
}
#endif

/* The next character that interrupts text, or the end. */
INLINE Index next_stop(Page p, Index i) {
#ifdef HAS_VECTORS
    for (Index step = 16 / p.width; i + 2 * step <= p.length; i += 2 * step) {
        unsigned found = bits(stops(p, vector_at(p, i)), stops(p, vector_at(p, i + step)));
        if (found) return i + (unsigned)__builtin_ctz(found) / p.width;
    }
#endif
    while (i < p.length && !is_in(at(p, i), BIT('<') | BIT('&')) && !is_invisible(at(p, i))) i++;
    return i;
}

INLINE Index find(Page p, Index i, Py_UCS4 ascii) {
#ifdef HAS_VECTORS /* Most searches end before a call to memchr has paid for itself. */
    for (Index step = 16 / p.width, last = Py_MIN(i + 64, p.length - 2 * step); i <= last; i += 2 * step) {
        unsigned found = bits(equals(p, vector_at(p, i), ascii), equals(p, vector_at(p, i + step), ascii));
        if (found) return i + (unsigned)__builtin_ctz(found) / p.width;
    }
#endif
    /* memchr serves every width: a byte that is only part of some other character is passed over. */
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

static void flush_pairs(Scanner *s, Pairs *out) {
    for (int n = 0; n < 2; n++) s->failed = s->failed || !append_numbers(out->arrays[n], out->items[n], out->used);
    out->used = 0;
}

INLINE void put_char(Scanner *s, Chars *out, Py_UCS4 c) {
    if (out->used == CHARS_SIZE) flush_chars(s, out);
    out->items[out->used++] = c;
}

/* Room for more pairs, whose place this gives. The pair last put is always still in the buffer. */
INLINE Index claim(Scanner *s, Pairs *out, Index count) {
    if (out->used == NUMBERS_SIZE) flush_pairs(s, out);
    return (out->used += count) - count;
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
        s->cuts.items[0][s->cuts.used - 1] = (int)end;
        s->copied = end;
        return;
    }
    copy_until(s, p, start);
    Index cut = claim(s, &s->cuts, 2);
    s->cuts.items[0][cut] = (int)start, s->cuts.items[1][cut] = (int)s->length;
    if (first) put_char(s, &s->text, first), s->length++;
    if (second) put_char(s, &s->text, second), s->length++;
    s->cuts.items[0][cut + 1] = (int)end, s->cuts.items[1][cut + 1] = (int)s->length;
    s->copied = end;
    s->just_deleted = !first;
}

INLINE void delete(Scanner *s, Page p, Index start, Index end) { replace(s, p, start, end, 0, 0); }

INLINE void report(Scanner *s, Py_UCS4 kind, Index start, Index end) {
    put_char(s, &s->kinds, kind);
    Index tag = claim(s, &s->spans, 1);
    s->spans.items[0][tag] = (int)start, s->spans.items[1][tag] = (int)end;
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
    Py_UCS4 *name = PyMem_New(Py_UCS4, end - start);
    if (!name) return PyErr_NoMemory();
    for (Index i = start; i < end; i++) name[i - start] = fold_case(PyUnicode_READ_CHAR(s->source, i));
    PyObject *key = PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, name, end - start);
    PyMem_Free(name);
    return key;
}

static long rare_entry(Scanner *s, Index start, Index end) {
    PyObject *name = s->failed ? NULL : checked(s, folded_name(s, start, end));
    if (!name) return 0;
    PyObject *value = look_up(s, s->tags, Py_NewRef(name));
    if (!value && !s->failed) value = look_up(s, s->more_tags, Py_NewRef(name));
    Index code = HTML + PyDict_GET_SIZE(s->tags) + PyDict_GET_SIZE(s->more_tags);
    long entry = value ? PyLong_AsLong(value) : (long)(code < MOST_CODES ? code : NAMELESS) << FLAG_BITS;
    if (!value && !s->failed && code < MOST_CODES) {
        value = PyLong_FromLong(entry);
        s->failed = !value || PyDict_SetItem(s->more_tags, name, value) < 0;
        Py_XDECREF(value);
    }
    if (entry == -1 && PyErr_Occurred()) s->failed = true;
    Py_DECREF(name);
    return entry;
}

INLINE size_t slot_for(uint64_t key) { return key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - CACHE_BITS); }

/* The end of a tag's name. Up to nine ASCII characters fit `packed`; otherwise it is 0. */
INLINE Index read_name(Page p, Index start, uint64_t *packed) {
    Index i = start;
    Py_UCS4 used_bits = 0;
    for (Py_UCS4 c; i < p.length && !is_in(c = at(p, i), NAME_END | BIT('<')); i++)
        *packed = *packed << 7 | c, used_bits |= c;
    if (used_bits > 127 || i - start > 9) *packed = 0;
    return i;
}

/* A name that is packed is looked up once per page. */
INLINE long tag_entry(Scanner *s, uint64_t name, Index start, Index end) {
    if (!name) return rare_entry(s, start, end);
    size_t slot = slot_for(name);
    if (s->cache[slot].name != name) {
        s->cache[slot].name = name;
        s->cache[slot].entry = rare_entry(s, start, end);
    }
    return s->cache[slot].entry;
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
            s->is_lenient = true, s->tag_quotes_from = i;
            return plain_end(p, name_end);
        }
        i = skip_until(p, i + 1, NAME_END | BIT('=') | stop);
        Index equals = peek(p, i) == '=' ? i : skip_while(p, i, SPACE);
        if (peek(p, equals) != '=') continue;
        i = peek(p, equals + 1) == '"' ? equals + 1 : skip_while(p, equals + 1, SPACE);
        if (!is_quote(peek(p, i))) {
            i = skip_until(p, i, SPACE | stop);
            continue;
        }
        Index close = find(p, i + 1, at(p, i));
        if (close < 0) {
            s->is_lenient = true, s->tag_quotes_from = i + 1;
            return after(p, ">", name_end, &s->no_tag_close);
        }
        if (gap == name_end) stop = BIT('>');
        i = close + 1;
        if (peek(p, i) == '>') return i + 1;
    }
}

static Index declaration_end(Page p, Index i) {
    while (is_quote(peek(p, i = skip_until(p, i, BIT('<') | BIT('>') | BIT('"') | BIT('\'')))))
        if (!(i = find(p, i + 1, at(p, i)) + 1)) return -1;
    return peek(p, i) == '>' ? i + 1 : -1;
}

/* The end of one comment, instruction, declaration or reference in a doctype's internal subset. */
static Index subset_part_end(Page p, Index i) {
    bool absent = false;
    if (starts_with(p, i, "<!--", false)) return after(p, "-->", i + 4, &absent);
    if (starts_with(p, i, "<?", false)) return after(p, "?>", i + 2, &absent);
    if (starts_with(p, i, "<!", false) && is_letter(peek(p, i + 2))) return declaration_end(p, i + 3);
    if (peek(p, i) != '%') return -1;
    i = skip_until(p, i, SPACE | BIT(';') | BIT('<') | BIT('>'));
    return peek(p, i) == ';' ? i + 1 : -1;
}

/* Unlike its twin, this starts at the doctype's name, and looks for the "[" itself. */
static Index subset_end(Scanner *s, Page p, Index i) {
    while (i < p.length && at(p, i) != '[' && !is_in(at(p, i), BIT('<') | BIT('>'))) i++;
    if (peek(p, i++) != '[' || s->no_subset_close) return -1;
    while (i >= 0 && peek(p, i = skip_while(p, i, SPACE)) != ']') i = subset_part_end(p, i);
    if (i >= 0 && peek(p, i = skip_while(p, i + 1, SPACE)) == '>') return i + 1;
    s->no_subset_close = true;
    return -1;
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
    else if (starts_with(p, start, "<!doctype", true))
        end = subset_end(s, p, start + strlen("<!doctype"));
    Index first_close = after(p, ">", start, &s->no_tag_close);
    s->is_lenient |= end > first_close;
    return Py_MAX(end, first_close);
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
        if (c == '-' && starts_with(p, i, "-->", false)) return s->is_lenient = true, i;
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
    if (is_invisible(value[0])) delete(s, p, start, end);
    else if (is_reference) replace(s, p, start, end, value[0], value[1]);
    return end;
}

INLINE Index read_text(Scanner *s, Page p, Index i, Index end, bool decoded) {
    p.length = end;
    while (!s->failed && (i = next_stop(p, i)) < end)
        i = decoded || at(p, i) != '&' ? read_character(s, p, i) : i + 1;
    return end;
}

static Index read_cdata(Scanner *s, Page p, Index start) {
    Index content = start + strlen("<![CDATA["), end = after(p, "]]>", content, &s->no_cdata_close);
    s->is_lenient = true;
    delete(s, p, start, content);
    if (end < 0) end = read_text(s, p, content, p.length, false);
    else delete(s, p, read_text(s, p, content, end - strlen("]]>"), false), end);
    report(s, COMMENT, start, end);
    return end;
}

static Index read_stray(Scanner *s, Index start) {
    s->is_lenient = true;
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
    if (end < 0 && !(entry & ENDLESS)) return s->is_lenient = true, -1;
    if (end < 0) end = p.length;
    if (!(entry & DROPPED)) read_text(s, p, start, end, entry & DECODED);
    else if (start < end) delete(s, p, start, end);
    return end;
}

INLINE void run(Scanner *s, Page p) {
    Index i = 0, dropped_until = -1;
    while (!s->failed && (i = next_stop(p, i)) < p.length) {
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
        uint64_t packed = 0;
        Index name_end = read_name(p, name, &packed);
        Index end = i = tag_end(s, p, name_end, &self_closing);
        if (end < 0) {
            i = read_stray(s, start);
            continue;
        }

        long entry = tag_entry(s, packed, name, name_end);
        int form = closing ? END : self_closing ? EMPTY : START;
        if (!(entry & ESCAPED))
            replace(s, p, start, end, entry & SILENT || start == dropped_until ? 0 : ' ', 0);
        if (entry & RAW && form == START) {
            i = read_raw_content(s, p, name, name_end, entry, end);
            if (i < 0) i = end, form = EMPTY;
            else if (entry & DROPPED) dropped_until = i;
        }
        report(s, (entry >> FLAG_BITS) * FORMS + form, start, end);
    }
    copy_until(s, p, p.length);
}

/* ---- Attributes. In these `p.length` is where the tag's ">" stands. ---- */

/* The start of this attribute's value, with its end in `end`. */
INLINE Index find_value(Page p, Index i, Page wanted, Index *end) {
    i = skip_until(p, i + 2, NAME_END | BIT('<'));
    while ((i = skip_while(p, i, SPACE | BIT('/'))) < p.length && at(p, i) != '>') {
        Index name = i, n = 0;
        i = skip_until(p, i + 1, NAME_END | BIT('='));
        if (i - name == wanted.length)
            while (n < wanted.length && fold_case(at(p, name + n)) == at(wanted, n)) n++;
        Index equals = skip_while(p, i, SPACE), start = *end = i;
        if (peek(p, equals) == '=') {
            start = skip_while(p, equals + 1, SPACE);
            if (is_quote(peek(p, start))) {
                Index close = find(p, start + 1, at(p, start));
                start++, *end = close < 0 ? p.length : close, i = *end + 1;
            } else {
                *end = i = skip_until(p, start, SPACE | BIT('>'));
            }
        }
        if (n && n == wanted.length) return start;
    }
    return -1;
}

/* The list for this value, borrowed from `groups`. */
static PyObject *group_for(PyObject *groups, PyObject *source, Index start, Index end) {
    PyObject *value = PyUnicode_Substring(source, start, end), *empty = value ? PyList_New(0) : NULL;
    PyObject *group = empty ? PyDict_SetDefault(groups, value, empty) : NULL;
    Py_XDECREF(value);
    Py_XDECREF(empty);
    return group;
}

INLINE bool group(PyObject *groups, PyObject *source, Page p, Ints starts, Ints ends, Ints tags, Page wanted) {
    /* Most values are repeats, and this spares them becoming strings. */
    struct { Index start, length; PyObject *group; } cache[1 << CACHE_BITS] = {{0}};
    const char *bytes = p.data;
    for (Index place = 0; place < tags.length; place++) {
        Index tag = tags.items[place], end;
        if (tag < 0 || tag >= starts.length || ends.items[tag] - starts.items[tag] < 4 + wanted.length) continue;
        Index start = find_value((Page){p.width, p.data, ends.items[tag] - 1}, starts.items[tag], wanted, &end);
        if (start < 0) continue;
        Index length = end - start;
        uint64_t sample = length ? (uint64_t)at(p, start) << 40 ^ (uint64_t)at(p, end - 1) << 20 ^ length : 0;
        size_t slot = slot_for(sample);
        if (!cache[slot].group || cache[slot].length != length
            || memcmp(bytes + cache[slot].start * p.width, bytes + start * p.width, length * p.width)) {
            cache[slot].start = start, cache[slot].length = length;
            if (!(cache[slot].group = group_for(groups, source, start, end))) return false;
        }
        PyObject *number = PyLong_FromSsize_t(place);
        bool is_added = number && PyList_Append(cache[slot].group, number) == 0;
        Py_XDECREF(number);
        if (!is_added) return false;
    }
    return true;
}

/* ---- The module ---- */

INLINE Page page_of(PyObject *text, int width) {
    return (Page){width, PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text)};
}

static PyObject *scan(PyObject *Py_UNUSED(module), PyObject *args) {
    Scanner *s = PyMem_Malloc(sizeof *s);
    if (!s) return PyErr_NoMemory();
    memset(s, 0, offsetof(Scanner, text)); /* Clearing the buffers would cost more than a snippet. */
    s->text.used = s->kinds.used = s->cuts.used = s->spans.used = 0;

    s->failed = !PyArg_ParseTuple(
        args, "U(O!ppO!O!)(O!OOO!OOO!):scan", &s->source,
        &PyDict_Type, &s->tags, &s->keep_cdata, &s->bare_entities,
        &PyDict_Type, &s->named_references, &PyDict_Type, &s->remapped_numbers,
        &PyList_Type, &s->text.list, s->cuts.arrays, s->cuts.arrays + 1,
        &PyList_Type, &s->kinds.list, s->spans.arrays, s->spans.arrays + 1, &PyDict_Type, &s->more_tags)
        || !(s->unclosed = PySet_New(NULL));
    if (!s->failed) {
        switch (PyUnicode_KIND(s->source)) {
        case PyUnicode_1BYTE_KIND: run(s, page_of(s->source, 1)); break;
        case PyUnicode_2BYTE_KIND: run(s, page_of(s->source, 2)); break;
        default: run(s, page_of(s->source, 4));
        }
    }
    flush_chars(s, &s->text);
    flush_chars(s, &s->kinds);
    flush_pairs(s, &s->cuts);
    flush_pairs(s, &s->spans);

    PyObject *is_lenient = s->failed ? NULL : PyBool_FromLong(s->is_lenient);
    Py_XDECREF(s->unclosed);
    PyMem_Free(s);
    return is_lenient;
}

static PyObject *group_by_value(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *source, *attribute;
    Py_buffer views[3];
    if (!PyArg_ParseTuple(args, "Uy*y*y*U:group_by_value", &source, views, views + 1, views + 2, &attribute))
        return NULL;
    Ints starts = ints_of(views), ends = ints_of(views + 1), tags = ints_of(views + 2);
    Page wanted = page_of(attribute, PyUnicode_KIND(attribute));
    PyObject *groups = are_spans_in(source, starts, ends) ? PyDict_New() : NULL;
    int width = PyUnicode_KIND(source);
    if (groups && !(width == 1   ? group(groups, source, page_of(source, 1), starts, ends, tags, wanted)
                    : width == 2 ? group(groups, source, page_of(source, 2), starts, ends, tags, wanted)
                                 : group(groups, source, page_of(source, 4), starts, ends, tags, wanted)))
        Py_CLEAR(groups);
    for (int n = 0; n < 3; n++) PyBuffer_Release(views + n);
    return groups;
}

static PyMethodDef methods[] = {
    {"scan", scan, METH_VARARGS, "As in pyscanner.py."},
    {"group_by_value", group_by_value, METH_VARARGS, "As in pyscanner.py."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "_cscanner", .m_methods = methods, .m_slots = stateless_module,
};

PyMODINIT_FUNC PyInit__cscanner(void) { return PyModuleDef_Init(&definition); }
