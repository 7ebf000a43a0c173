"""Reading any mix of files as one corpus: recognising formats and pairing files."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from posixpath import basename

from mlcore.documents import Document
from mlcore.errors import UserError
from mlcore.formats import brat, brat_config, iob, jsonl, limits, semeval
from mlcore.formats.corpus import BadFilesError, Corpus
from mlcore.formats.sources import (
    SourceFile,
    file_on_disk,
    files_in_folder,
    files_in_zip,
    safe_name,
    within_limits,
)
from mlcore.schema_growth import merge_schemas, observe

_BRAT_SUFFIXES = (".txt", *brat.ANNOTATION_SUFFIXES)
_SNIFFED_SUFFIXES = ("", ".tsv", ".json", ".train", ".dev", ".test", ".testa", ".testb")
_READ_SUFFIXES = (*_BRAT_SUFFIXES, *iob.SUFFIXES, *jsonl.SUFFIXES, ".xml")
_WHAT_IS_READ = (
    "Glossator reads .txt files, brat (.txt with .ann), IOB, SemEval-2018 Task 7 and JSONL."
)

Progress = Callable[[float], None]


@dataclass
class _Task7:
    """Its relations may be in any of the inputs, so its texts wait until all are read."""

    texts: list[semeval.TextFile] = field(default_factory=list)
    pairs: list[tuple[SourceFile, list[semeval.Pair]]] = field(default_factory=list)


def read_corpus(
    paths: Sequence[Path],
    *,
    skip_bad: bool = False,
    texts_only: bool = False,
    progress: Progress | None = None,
) -> Corpus:
    """Read files, folders and zips. `texts_only` passes over files that hold only annotations."""
    with ExitStack() as stack:
        groups = list(_groups(paths, stack))
        if texts_only:
            groups = [[file for file in files if not _annotates(file)] for files in groups]
        return read_files(groups, skip_bad=skip_bad, texts_only=texts_only, progress=progress)


def read_files(
    groups: Sequence[Sequence[SourceFile]],
    *,
    skip_bad: bool = False,
    texts_only: bool = False,
    progress: Progress | None = None,
) -> Corpus:
    """Files pair up within their group. One bad file fails the whole read, unless `skip_bad`."""
    corpus = Corpus()
    configs = [file for files in groups for file in files if file.suffix == ".conf"]
    for file in _named(configs, "annotation.conf"):
        with _noting_errors(corpus):
            corpus.schema = merge_schemas(corpus.schema, brat_config.read_types(file))
    bundles = [bundle for files in groups for bundle in _bundles(files)]
    task7 = _Task7()
    for done, bundle in enumerate(bundles, 1):
        with _noting_errors(corpus):
            found = _read_bundle(bundle, corpus, task7)
            corpus.documents += [_checked(document, bundle[0]) for document in found]
        if progress:
            progress(done / len(bundles))
    for file, pairs in () if texts_only else task7.pairs:
        with _noting_errors(corpus):
            semeval.attach(file, pairs, task7.texts)
    for texts in task7.texts:
        with _noting_errors(corpus):
            corpus.documents += [_checked(document, texts.file) for document in texts.documents()]
            corpus.schema = merge_schemas(corpus.schema, semeval.SCHEMA)
    corpus.schema = observe(corpus.schema, (document.items for document in corpus.documents))
    for name, apply in (
        ("visual.conf", brat_config.with_looks),
        ("kb_shortcuts.conf", brat_config.with_keys),
    ):
        for file in _named(configs, name):
            with _noting_errors(corpus):
                corpus.schema = apply(corpus.schema, file)

    errors = [problem for problem in corpus.problems if problem.error]
    if errors and not (skip_bad and corpus.documents):
        raise BadFilesError(*errors)
    if not corpus.documents and not _named(configs, "annotation.conf"):
        reason = f"{corpus.problems[0]} " if corpus.problems else ""
        raise UserError(f"No documents were found. {reason}{_WHAT_IS_READ}")
    corpus.documents = _distinct(corpus)
    return corpus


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
    for name in set(brat_config.CONFIG_NAMES) - {file.name.lower() for file in files}:
        candidates = (parent / name for parent in (folder, *folder.parents))
        if found := next((path for path in candidates if path.is_file()), None):
            files.append(file_on_disk(found, str(found)))
    return files


def _named(files: Sequence[SourceFile], name: str) -> list[SourceFile]:
    return [file for file in files if basename(file.name.replace("\\", "/")).lower() == name]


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
        if not _annotates(file) and file.suffix != ".conf":
            yield [file, *annotations[file.stem]] if file.suffix == ".txt" else [file]


def _read_bundle(bundle: Sequence[SourceFile], corpus: Corpus, task7: _Task7) -> list[Document]:
    file, *annotation_files = bundle
    if _annotates(file):
        raise file.error(None, f"Its text, {basename(file.stem)}.txt, is missing.")
    if (text := _text_to_read(file)) is not None:
        name = safe_name(file.stem)
        if annotation_files:
            return [Document(name, text, brat.read_annotations(text, annotation_files, corpus))]
        if semeval.looks_like_texts(text):
            task7.texts.append(semeval.read_texts(file, text))
            return []
        if semeval.looks_like_relations(text):
            task7.pairs.append((file, semeval.read_pairs(file, text)))
            return []
        if semeval.looks_like_dev_list(text):
            corpus.remark(file.name, None, "It only lists text ids, and was passed over.")
            return []
        if file.suffix in jsonl.SUFFIXES or jsonl.looks_like_jsonl(text):
            return jsonl.read_jsonl(file, text, corpus)
        if file.suffix in iob.SUFFIXES or iob.looks_like_iob(text):
            return iob.read_iob(file, text, corpus)
        if file.suffix == ".txt":
            return [Document(name, text)]
    corpus.remark(file.name, None, "It is in no known format, and was passed over.")
    return []


def _text_to_read(file: SourceFile) -> str | None:
    """Being unreadable is an error only where the extension promises a known format."""
    if file.suffix in _READ_SUFFIXES:
        return file.text()
    if file.suffix in _SNIFFED_SUFFIXES:
        with suppress(BadFilesError):
            return file.text()
    return None


def _checked(document: Document, file: SourceFile) -> Document:
    if len(document.text) > limits.MAX_DOCUMENT_LENGTH:
        limit = f"{limits.MAX_DOCUMENT_LENGTH:,} characters"
        raise file.error(None, f"It has a document of over {limit}. Split it.")
    longest = max(len(part.encode()) for part in document.name.split("/"))
    if len(document.name) > limits.MAX_DOCUMENT_NAME_LENGTH or longest > limits.MAX_NAME_PART_BYTES:
        raise file.error(None, f"The document name “{document.name[:40]}…” is too long.")
    if (at := document.text.find("\x00")) >= 0:
        message = f"{document.name} has a NUL character at offset {at}. Replace it with a space."
        raise file.error(None, message)
    return document


def _distinct(corpus: Corpus) -> list[Document]:
    """A name and a text identify a document, so other annotations of the same need a new name."""
    seen: dict[tuple[str, str], Document] = {}
    for document in corpus.documents:
        earlier = seen.get((document.name, document.text))
        if earlier and document.items in (None, earlier.items):
            continue
        if earlier and earlier.items is not None:
            names = (f"{document.name}~{number}" for number in count(2))
            name = next(name for name in names if (name, document.text) not in seen)
            message = f"It occurs twice with different annotations. The second is now {name}."
            corpus.remark(document.name, None, message)
            document = replace(document, name=name)
        seen[document.name, document.text] = document
    return list(seen.values())


@contextmanager
def _noting_errors(corpus: Corpus) -> Iterator[None]:
    try:
        yield
    except BadFilesError as error:
        corpus.problems += error.problems
