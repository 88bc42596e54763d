"""A Whoosh writer that is faster than the stock one, and that a bad document can't spoil.

Whoosh writes each field of a document as soon as it is analyzed, so an error in a later field
leaves half a document in the segment. Here all fields are analyzed before any is written.
"""

import io
import pickle
import warnings
from operator import itemgetter
from typing import Any, NamedTuple

from whoosh.filedb.structfile import StructFile
from whoosh.system import pack_uint
from whoosh.writing import SegmentWriter

from .bulk import BulkCodec, BulkFieldWriter
from .posting_pool import TermPool


class _AnalyzedField(NamedTuple):
    name: str
    boost: float
    postings: list[tuple[bytes, int, float, bytes]]
    spellings: list[tuple[bytes, int, float, bytes]]
    vector: list[tuple[str, float, bytes]]
    stored: Any
    column_value: Any


class HTMLWriter(SegmentWriter):  # type: ignore[misc]
    """A writer for any Whoosh index. It makes the same index as `index.writer()`, but faster.

    A document that raises an error is left out whole, and the writer can go on.

    :param arguments: the keywords of `index.writer()`, such as `limitmb` and `timeout`.
    """

    def __init__(self, index: Any, **arguments: Any) -> None:
        if arguments.pop("procs", 1) > 1:
            warnings.warn("HTMLWriter works in one process, whatever `procs` is", stacklevel=2)
        super().__init__(index, codec=arguments.pop("codec", None) or BulkCodec(), **arguments)
        self.pool = TermPool(self.temp_storage(), self.newsegment, arguments.get("limitmb", 128))
        self._committed: Any = None

    def add_document(self, **values: Any) -> None:
        """Add a document, which is given as to Whoosh's writer."""
        self._write(self._analyzed(values))

    def update_document(self, **values: Any) -> None:
        """Add a document, and delete any committed one that shares a unique value with it."""
        fields = self._analyzed(values)
        if self._committed is None:  # Whoosh would open a searcher for each document.
            self._committed = self.searcher()
        keys = [{name: values[name]} for name in self._unique_fields(values)]
        for docnum in {self._committed.document_number(**key) for key in keys} - {None}:
            self.delete_document(docnum)
        self._write(fields)

    def _analyzed(self, values: dict[str, Any]) -> list[_AnalyzedField]:
        self._check_state()
        names = sorted(name for name in values if not name.startswith("_"))
        self._check_fields(self.schema, names)
        fields = []
        for name in names:
            try:
                if values[name] is not None:
                    fields.append(self._analyzed_field(name, values))
            except (TypeError, ValueError, AttributeError, AssertionError) as error:
                error.add_note(f"The document was left out because of its field {name!r}.")
                raise
        return fields

    def _analyzed_field(self, name: str, values: dict[str, Any]) -> _AnalyzedField:
        field, value = self.schema[name], values[name]
        boost = self._field_boost(values, name, self._doc_boost(values))
        postings = list(field.index(value)) if field.indexed else []
        words = field.spellable_words(value) if field.separate_spelling() else ()
        spellings = [(word.encode(), 1, 1.0, pack_uint(1)) for word in words]
        vector = []
        if field.vector:
            terms = field.vector.word_values(value, field.analyzer, mode="index")
            vector = sorted((term, weight, encoded) for term, _, weight, encoded in terms)

        # Try out what can still fail when it is written: the stored value and the column's.
        kept = values.get(f"_stored_{name}", value)
        stored, column_value = kept if field.stored else None, None
        pickle.dumps(stored, 2)
        if field.column_type and kept is not None:
            column_value = field.to_column_value(kept)
            field.column_type.writer(StructFile(io.BytesIO())).add(0, column_value)
        return _AnalyzedField(name, boost, postings, spellings, vector, stored, column_value)

    def _write(self, fields: list[_AnalyzedField]) -> None:
        documents = self.perdocwriter
        documents.start_doc(self.docnum)
        for name, boost, postings, spellings, vector, stored, column_value in fields:
            field = self.schema[name]
            self.pool.add_field(name, self.docnum, postings, boost)
            if spellings:  # Whoosh files them all under the first document.
                self.pool.add_field(field.spelling_fieldname(name), 0, spellings, 1.0)
            if vector:
                documents.add_vector_items(name, field, vector)
            length = sum(map(itemgetter(1), postings)) if field.scorable else 0
            documents.add_field(name, field, stored, length)
            if column_value is not None:
                documents.add_column_value(name, field.column_type, column_value)
        documents.finish_doc()
        self._added = True
        self.docnum += 1

    def _flush_segment(self) -> None:
        if not isinstance(self.fieldwriter, BulkFieldWriter):  # The caller chose the codec.
            super()._flush_segment()
            return
        self.perdocwriter.close()
        documents = self.per_document_reader()
        self.fieldwriter.add_terms(self.schema, documents, self.pool.terms())
        documents.close()

    def _close_segment(self) -> None:
        if self._committed is not None:  # Windows can't delete a merged segment that is open.
            self._committed.close()
        super()._close_segment()
