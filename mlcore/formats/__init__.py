"""Corpora in and out of files: one module per format, with its reader and its writer."""

from mlcore.formats.corpus import BadFilesError, Corpus, Problem
from mlcore.formats.reading import read_corpus
from mlcore.formats.writing import FORMATS, write_corpus

__all__ = ["FORMATS", "BadFilesError", "Corpus", "Problem", "read_corpus", "write_corpus"]
