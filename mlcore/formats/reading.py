"""Reading any mix of files as one corpus: finding them, pairing them and checking the result."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from posixpath import basename

from mlcore.documents import Document, Source
from mlcore.errors import UserError
from mlcore.formats import brat, brat_config, brat_looks, limits, semeval
from mlcore.formats.corpus import BadFilesError, Corpus, Problem
from mlcore.formats.recognising import Recogniser
from mlcore.formats.sources import (
    SourceFile,
    file_on_disk,
    files_in_folder,
    files_in_zip,
    within_limits,
)
from mlcore.schema import Schema
from mlcore.schema_breaks import differences
from mlcore.schema_growth import merge_schemas, observe, with_labels
from mlcore.wording import counted

_BRAT_SUFFIXES = (".txt", *brat.ANNOTATION_SUFFIXES)
_CONFIG_NAMES = ("annotation.conf", *brat_looks.READERS)
_WHAT_IS_READ = (
    "Glossator reads text, Markdown, CSV, TSV, JSONL, brat, IOB, CoNLL-U, "
    "SemEval-2018 Task 7, and exports from doccano and Label Studio."
)

Progress = Callable[[float], None]


def read_corpus(
    paths: Sequence[Path],
    *,
    skip_bad: bool = False,
    texts_only: bool = False,
    column: str | None = None,
    progress: Progress | None = None,
) -> Corpus:
    """Read files, folders and zips. Any error fails the whole read, unless `skip_bad`.

    `texts_only` passes over files that hold only annotations. `column` names the column or field
    that holds the text, in tables and JSON.
    """
    with ExitStack() as stack:
        groups = list(_groups(paths, stack))
        corpus = read_files(groups, texts_only=texts_only, column=column, progress=progress)
    return accepted(corpus, skip_bad=skip_bad)


def read_files(
    groups: Sequence[Sequence[SourceFile]],
    *,
    texts_only: bool = False,
    column: str | None = None,
    progress: Progress | None = None,
) -> Corpus:
    """All that can be read, with the errors among its problems. Files pair up within a group."""
    corpus = Corpus()
    configs = [file for file in within_limits(chain(*groups)) if _is_config(file)]
    for file in _named(configs, "annotation.conf"):
        with corpus.noting_errors():
            _declare(corpus, file)
    declared = corpus.schema
    if texts_only:
        groups = [[file for file in files if not _annotates(file)] for files in groups]
    bundles = [bundle for files in groups for bundle in _bundles(files)]
    recogniser = Recogniser(corpus, column)
    for done, (file, *annotation_files) in enumerate(bundles, 1):
        with corpus.noting_errors():
            if _annotates(file):
                raise file.error(None, f"Its text, {basename(file.stem)}.txt, is missing.")
            _add(corpus, *recogniser.read(file, annotation_files, alone=len(bundles) == 1))
        if progress:
            progress(done / len(bundles))
    for file, pairs in () if texts_only else recogniser.semeval_pairs:
        with corpus.noting_errors():
            semeval.attach(file, pairs, recogniser.semeval_texts)
    for texts in recogniser.semeval_texts:
        _add(corpus, "SemEval-2018 Task 7", texts.documents())
        corpus.schema = merge_schemas(corpus.schema, semeval.SCHEMA)
    _settle_schema(corpus, declared, configs)
    _note_code_pages(corpus, chain(*groups))
    corpus.documents = _distinct(corpus)
    return corpus


def accepted(corpus: Corpus, *, skip_bad: bool) -> Corpus:
    if (errors := corpus.errors()) and not (skip_bad and corpus.documents):
        raise BadFilesError(*errors)
    if not corpus.documents and corpus.schema == Schema():
        reason = str(corpus.problems[-1]) if corpus.problems else ""
        advice = "Name it with --column." if corpus.columns else _WHAT_IS_READ
        raise UserError(" ".join(filter(None, ("No documents were found.", reason, advice))))
    return corpus


def _add(corpus: Corpus, format_name: str, documents: Iterable[Document]) -> None:
    for document in documents:
        if fault := limits.fault_in(document):
            file, line, _ = document.source or Source(document.name)
            corpus.problems.append(Problem(file, line, fault))
        else:
            corpus.documents.append(document)
            corpus.formats[format_name] += 1


def _declare(corpus: Corpus, file: SourceFile) -> None:
    types = brat_config.read_types(file)
    corpus.schema = merge_schemas(corpus.schema, types)
    if names := ", ".join(differences(corpus.schema, types)):
        message = f"An earlier annotation.conf has other rules for {names}, and those are kept."
        corpus.remark(file.name, None, message)


def _note_code_pages(corpus: Corpus, files: Iterable[SourceFile]) -> None:
    names = defaultdict(list)
    for file in files:
        if file.guessed:
            names[file.guessed[-1]].append(file.name)
    for encoding, (first, *others) in names.items():
        more = f", like {counted(len(others), 'other file')}" if others else ""
        advice = "If letters look wrong, save it as UTF-8."
        corpus.remark(first, None, f"It is not UTF-8, and was read as {encoding}{more}. {advice}")


def _settle_schema(corpus: Corpus, declared: Schema, configs: Sequence[SourceFile]) -> None:
    schema = observe(corpus.schema, (document.items for document in corpus.documents))
    corpus.schema = with_labels(schema, corpus.labels)
    if declared.spans and (others := sorted(schema.type_names() - declared.type_names())):
        message = (
            f"It does not declare {', '.join(others)}, which the annotations use. They arrive."
        )
        corpus.remark(_named(configs, "annotation.conf")[0].name, None, message)
    for name, apply in brat_looks.READERS.items():
        for file in _named(configs, name):
            with corpus.noting_errors():
                corpus.schema = apply(corpus.schema, file)


def _groups(paths: Sequence[Path], stack: ExitStack) -> Iterator[list[SourceFile]]:
    loose: defaultdict[Path, set[Path]] = defaultdict(set)
    for path in paths:
        if not path.exists():
            raise UserError(f"There is no file or folder {path}.")
        if path.is_dir():
            yield _with_inherited_config(files_in_folder(path), path)
        elif path.suffix.lower() == ".zip":
            yield files_in_zip(path, path.name, stack)
        else:
            loose[path.parent].add(path)
    for folder, chosen in loose.items():
        # Naming one file of a brat document brings the others.
        stems = {path.stem for path in chosen if path.suffix.lower() in _BRAT_SUFFIXES}
        chosen.update(
            p for p in folder.iterdir() if p.stem in stems and p.suffix.lower() in _BRAT_SUFFIXES
        )
        files = [file_on_disk(path, path.name) for path in sorted(chosen)]
        yield _with_inherited_config(list(within_limits(files)), folder)


def _with_inherited_config(files: list[SourceFile], folder: Path) -> list[SourceFile]:
    """brat looks for each configuration file in the documents' folder, then in its parents."""
    if not any(file.suffix in _BRAT_SUFFIXES for file in files):
        return files
    folder = folder.resolve()
    for name in set(_CONFIG_NAMES) - {file.name.lower() for file in files}:
        candidates = (parent / name for parent in (folder, *folder.parents))
        if found := next((path for path in candidates if path.is_file()), None):
            files.append(file_on_disk(found, str(found)))
    return files


def _named(files: Sequence[SourceFile], name: str) -> list[SourceFile]:
    return [file for file in files if basename(file.name.replace("\\", "/")).lower() == name]


def _is_config(file: SourceFile) -> bool:
    return file.suffix == ".conf" and any(_named([file], name) for name in _CONFIG_NAMES)


def _annotates(file: SourceFile) -> bool:
    return file.suffix in brat.ANNOTATION_SUFFIXES


def _bundles(files: Sequence[SourceFile]) -> Iterator[list[SourceFile]]:
    """Each file with the annotation files that belong to it."""
    stems = {file.stem for file in files if file.suffix == ".txt"}
    folded = {stem.lower(): stem for stem in stems}
    annotations = defaultdict(list)
    for file in filter(_annotates, files):
        if stem := file.stem if file.stem in stems else folded.get(file.stem.lower()):
            annotations[stem].append(file)
        else:
            yield [file]
    for file in files:
        if not _annotates(file) and not _is_config(file):
            yield [file, *annotations[file.stem]] if file.suffix == ".txt" else [file]


def _distinct(corpus: Corpus) -> list[Document]:
    """A name and a text identify a document, so other annotations of the same need a new name."""
    seen: dict[tuple[str, str], Document] = {}
    versions: defaultdict[tuple[str, str], set[object]] = defaultdict(set)
    for document in corpus.documents:
        key = document.name, document.text
        if (earlier := seen.setdefault(key, document)) is document:
            continue
        known = versions[key]
        known.add(earlier.items)
        file, line, _ = document.source or Source(document.name)
        if earlier.items is None or document.items is None or document.items in known:
            kept = document if earlier.items is None else earlier
            seen[key] = replace(kept, meta={**document.meta, **earlier.meta})
            if fields := ", ".join(document.meta_unlike(earlier.meta)):
                corpus.remark(
                    file, line, f"{document.name} comes again, and keeps its first {fields}."
                )
            continue
        known.add(document.items)
        names = (f"{document.name}~{number}" for number in count(len(known - {None})))
        name = next(name for name in names if (name, document.text) not in seen)
        message = f"{document.name} comes again with other annotations, and is now {name}."
        corpus.remark(file, line, message)
        seen[name, document.text] = replace(document, name=name)
    return list(seen.values())
