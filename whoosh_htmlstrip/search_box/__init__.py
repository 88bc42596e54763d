"""From what a person types to a `plan.py`, and from a plan to a Whoosh query.

1. `operators.py` reads quotes and operators, and gives a tree of chunks.
2. `typed_words.py` cuts each chunk into words.
3. `forms.py` finds the terms that each word may stand for, in the field's `vocabulary.py`.
4. `assembly.py` adds `synonyms.py`, decides which words a document must have, and makes the plan.

`parser.py` runs them, and once more on the corrected text if a word was misspelt. They learn of the
index only through a `corpus.py`, which shows them just the documents that the reader may see.
`compiled.py` makes the Whoosh query. `key_terms.py` chooses the words of a "more like this" query.
"""
