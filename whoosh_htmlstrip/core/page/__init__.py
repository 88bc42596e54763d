"""This package reads a page's structure: its elements, sections and passages, and links into it.

No Whoosh here.

Each line leans only on those above it:

    grammar, nesting, tree        tags become a table of elements
    matching                      the elements that a CSS selector picks
    options, rules                what the user asked for, checked and compiled
    attributes, removals          the text that the options leave
    reading                       that text as a reader takes it: 10⁶, not 106
    parsed                        both, as a `ParsedPage`
    layout, outline               its blocks, and its headings
    slicing, sections             sections, with their HTML
    runs, finding, links          links to exact words
    lines, sentences, passages    passages
    quotations                    where a quotation stands
    page                          `Page`, the public face of all that
"""
