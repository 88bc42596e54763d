"""Turns what a person types into a plan (`plan.py`), and a plan into a Whoosh query.

1. `operators.py` reads quotes and operators, and gives a tree of `chunks.py`.
2. `typed_words.py` cuts each chunk into words.
3. `forms.py` finds the terms and phrases that a word may stand for in each field. `expansions.py`
   gives the terms for one token, and `multiword.py` the forms of several words, such as synonyms.
4. `assembly.py` decides which words a document must have, and makes the plan.

`parser.py` runs these steps, and once more after `spelling_correction.py` if a word was misspelt.
They learn of the index only through `searched_field.py` and `corpus.py`, which show just the
documents that the reader may see, and charge all reading to the text's `budget.py`.

`ask.py` has the public classes, and `compiled.py` their Whoosh query. `filtering.py` evaluates a
user's filter. `key_terms.py` chooses the words of a "more like this" query.
"""
