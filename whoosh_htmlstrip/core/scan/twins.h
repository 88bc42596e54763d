/* What the two C modules share. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline Py_ALWAYS_INLINE

/* As in tables.py. */
enum { START, END, EMPTY, FORMS };
enum { COMMENT, STRAY };
enum { NAMELESS = 1, HTML, HEAD, BODY, MOST_CODES = 0x110000 / FORMS };

typedef Py_ssize_t Index;
typedef struct { const int *items; Index length; } Ints; /* The content of an array("i"). */

static inline Ints ints_of(Py_buffer *view) { return (Ints){view->buf, view->len / (Index)sizeof(int)}; }

/* These two return false after a Python error. */

static inline bool are_spans_in(PyObject *source, Ints starts, Ints ends) {
    unsigned length = (unsigned)PyUnicode_GET_LENGTH(source), is_wrong = starts.length != ends.length;
    for (Index i = 0, count = is_wrong ? 0 : starts.length; i < count; i++)
        is_wrong |= ((unsigned)starts.items[i] > (unsigned)ends.items[i]) | ((unsigned)ends.items[i] > length);
    if (is_wrong) PyErr_SetString(PyExc_ValueError, "the tags are not this page's");
    return !is_wrong;
}

static inline bool append_numbers(PyObject *array, int *items, Index count) {
    if (!count) return true;
    PyObject *view = PyMemoryView_FromMemory((char *)items, count * sizeof *items, PyBUF_READ);
    PyObject *name = view ? PyUnicode_InternFromString("frombytes") : NULL;
    PyObject *none = name ? PyObject_CallMethodOneArg(array, name, view) : NULL;
    Py_XDECREF(name);
    Py_XDECREF(view);
    Py_XDECREF(none);
    return none != NULL;
}

/* Each call has state of its own, and only reads the tables that calls share. */
static PyModuleDef_Slot stateless_module[] = {
#ifdef Py_mod_multiple_interpreters
    {Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED},
#endif
#ifdef Py_mod_gil
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0, NULL},
};
