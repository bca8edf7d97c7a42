"""Sorts the corpus's pages into data sets, and writes them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from pipeline_lib.records import Line, Page
from pipeline_lib.training.corpus.derive import Deriver
from pipeline_lib.training.corpus.frames import boxed_frames, whiteboards
from pipeline_lib.training.corpus.model_labels import LABELS, Marks, read_model_labels
from pipeline_lib.training.corpus.reading import PageSource, read_with_lines
from pipeline_lib.training.corpus.repeats import Template, overlay_steps
from pipeline_lib.training.corpus.sources import (
    TRAINING_FOLDERS,
    VALIDATION_AUTHORS,
    author_of,
    pair_twins,
    trainable_files,
)
from pipeline_lib.training.samples import Sample, write_samples


def build(
    corpus: Path, out: Path, source: PageSource = read_with_lines, labels: Path = LABELS
) -> dict[str, Counter[str]]:
    """Write each data set as ``out/NAME.parquet`` and return its pages by author. Absent files are left out."""
    marks = read_model_labels(labels)
    sets: dict[str, list[Sample]] = {name: [] for name in ("labelled", "derived", "unlabelled", "validation", "test")}
    present = [file for file in trainable_files(corpus) if (corpus / file).is_file()]
    for file, editable in pair_twins(present).items():
        pages = list(source(corpus / file))
        for name, sample in _training(file, pages, marks.get(file, {}), corpus / editable if editable else None):
            sets[name].append(sample)
    for file, marked in marks.items():
        if not file.startswith(TRAINING_FOLDERS) and (corpus / file).is_file():
            sets["validation" if author_of(file) in VALIDATION_AUTHORS else "test"] += [
                _marked(_sample(file, page, lines), marked[page.number])
                for page, lines in source(corpus / file)
                if page.number in marked
            ]
    sets |= {"boxed-frames": list(boxed_frames(corpus)), "whiteboards": list(whiteboards(corpus))}
    for name, samples in sets.items():
        write_samples(out / f"{name}.parquet", samples)
    return {name: Counter(sample.author for sample in samples) for name, samples in sets.items()}


def _training(
    file: str, pages: list[tuple[Page, tuple[Line, ...]]], marked: Mapping[int, Marks], editable: Path | None
) -> Iterator[tuple[str, Sample]]:
    """Yield the pages of one file, each with the name of its data set."""
    template = Template(pages)
    steps = overlay_steps(pages, template, marked)
    deriver = Deriver(pages, template, editable)
    for page, lines in pages:
        sample = _sample(file, page, lines)
        if page.number in marked:
            yield "labelled", _marked(sample, marked[page.number])
        elif page.number not in steps:
            derived = deriver.derive(page, lines)
            yield ("derived", _marked(sample, derived)) if derived else ("unlabelled", sample)


def _sample(file: str, page: Page, lines: tuple[Line, ...]) -> Sample:
    return Sample(f"{file}#{page.number}", author_of(file), page.jpeg, lines=lines, pictures=page.pictures)


def _marked(sample: Sample, marks: Marks) -> Sample:
    return replace(sample, labels=marks.labels, ignored=marks.ignored)
