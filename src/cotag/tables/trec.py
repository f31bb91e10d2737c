"""TREC runs and qrels, as trec_eval and NIST's sample_eval read them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from urllib.parse import quote

import numpy as np
import polars as pl

from cotag.errors import CotagError
from cotag.output import FileKind, replacing
from cotag.tables.sheet import Sheet, first, first_repeat, quoted
from cotag.tables.table import LabelTable, ScoreTable
from cotag.tables.text import MAX_TITLE_LINES, POLARS_ERRORS, TextFile, find_header

UNJUDGED = -1
RUN = FileKind("a TREC run", rb"\S+\sQ0\s", (".txt", ".run", ".trec", ".res", ".out", ".results"))
RUN_FIELDS = ("topic", "Q0", "item", "rank", "score")
QRELS_FIELDS = ("topic", "junk", "item", "judgement")
STRATIFIED_FIELDS = ("topic", "junk", "item", "stratum", "judgement")
TYPES = {"score": pl.Float64, "judgement": pl.Float64}
UNUSED = ("Q0", "rank", "junk")


@dataclass(frozen=True, eq=False)
class Topics:
    """A frame for each topic. A run's has `item` and `score`.

    That of qrels has `item`, `judgement` (negative if pooled but unjudged) and perhaps `stratum`.
    """

    frames: dict[str, pl.DataFrame]
    source: str


def is_trec(text: TextFile) -> bool:
    """Whether this is a run or qrels: lines with numbers, and no table's header above them."""
    fields = _first_fields(text)
    has_number = any(field.lstrip("-").replace(".", "", 1).isdigit() for field in fields[3:5])
    return has_number and find_header(text) is None


def parse_run(text: TextFile) -> Topics:
    """Parse lines of `topic Q0 item rank score name`. Only topic, item and score count."""
    if len(_first_fields(text)) <= len(RUN_FIELDS):
        raise CotagError(
            f"{text.source} is not a run, whose lines are: topic Q0 item rank score name"
        )
    return _parse(text, RUN_FIELDS, more=True)


def parse_qrels(text: TextFile) -> Topics:
    """Parse lines of `topic junk item judgement`, or with a stratum before the judgement."""
    count = len(_first_fields(text))
    if count > len(STRATIFIED_FIELDS):
        raise CotagError(
            f"{text.source} is not qrels, whose lines are: topic 0 item [stratum] judgement"
        )
    return _parse(text, STRATIFIED_FIELDS if count == 5 else QRELS_FIELDS, more=False)


def run_of(scores: ScoreTable) -> Topics:
    """A score table as a run that ranks every item for every concept."""
    items = tokens(scores.ids)
    frames = {
        concept: pl.DataFrame({"item": items, "score": column})
        for concept, column in zip(scores.concepts, scores.values.T, strict=True)
    }
    return Topics(frames, scores.source)


def qrels_of(labels: LabelTable) -> Topics:
    """A label table as qrels in which every item is pooled."""
    items = tokens(labels.ids)
    frames = {
        concept: pl.DataFrame({"item": items, "judgement": np.nan_to_num(column, nan=UNJUDGED)})
        for concept, column in zip(labels.concepts, labels.values.T, strict=True)
    }
    return Topics(frames, labels.source)


def write_run(
    rows: Iterable[tuple[str, str, float]], path: Path, inputs: Iterable[object] = ()
) -> None:
    """Write rows of topic, item and score, each topic's best first, as a run named `cotag`."""
    schema = {"topic": pl.String, "item": pl.String, "score": pl.Float64}
    frame = pl.DataFrame(list(rows), schema, orient="row")
    # A leading # would make the line a comment.
    topic = pl.col("topic").str.replace_all(r"^#|\s", "_")
    lines = frame.select(
        topic,
        pl.lit("Q0").alias("Q0"),
        tokens(frame["item"]),
        pl.int_range(1, pl.len() + 1).over("topic").alias("rank"),
        "score",
        pl.lit("cotag").alias("name"),
    )
    with replacing(path, inputs, RUN) as scratch, scratch.open("wb") as file:
        lines.write_csv(file, include_header=False, separator=" ", quote_style="never")


def tokens(ids: pl.Series) -> pl.Series:
    """Ids as a run can hold them: white space is percent-encoded, as in `my%20photo.jpg`."""
    spaces = ids.str.extract_all(r"\s").explode().drop_nulls().unique()
    return ids.str.replace_many({c: quote(c) for c in spaces}) if len(spaces) else ids


def _first_fields(text: TextFile) -> list[str]:
    lines = (line.split() for line in islice(text.lines(), MAX_TITLE_LINES))
    return next((fields for fields in lines if fields and not fields[0].startswith("#")), [])


def _parse(text: TextFile, fields: tuple[str, ...], more: bool) -> Topics:
    """`more` allows further fields on a line, which are ignored."""
    frame = _parse_regular(text, fields, more)
    if frame is None:
        frame = _parse_any(text, fields, more)
    frames = _by_topic(frame.drop(UNUSED, strict=False))
    for topic, part in frames.items():
        if (again := first_repeat(part["item"])) is not None:
            raise CotagError(
                f"{text.source} lists {quoted(part['item'][again])} twice for topic {quoted(topic)}"
            )
    return Topics(frames, text.source)


def _by_topic(frame: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Each topic's lines. They nearly always lie together, and are then not copied."""
    topics = frame["topic"].rle().struct.unnest()
    if first_repeat(topics["value"]) is not None:
        return _by_topic(frame.sort("topic"))
    starts = topics["len"].cum_sum() - topics["len"]
    return {
        topic: frame.slice(start, length).drop("topic")
        for start, (length, topic) in zip(starts, topics.rows(), strict=True)
    }


def _parse_regular(text: TextFile, fields: tuple[str, ...], more: bool) -> pl.DataFrame | None:
    """Parse at full speed a faultless file with one space or tab between fields."""
    separator = "\t" if b"\t" in text.data else " "
    if separator == "\t" and b" " in text.data:
        return None
    try:
        frame = pl.read_csv(
            text.data,
            has_header=False,
            separator=separator,
            quote_char=None,
            comment_prefix="#",
            schema={field: TYPES.get(field, pl.String) for field in fields},
            truncate_ragged_lines=more,
            extra_columns="ignore" if more else "raise",
        )
    except POLARS_ERRORS:
        return None
    faulty = any(column.has_nulls() for column in frame) or frame[fields[-1]].is_nan().any()
    return None if faulty else frame


def _parse_any(text: TextFile, fields: tuple[str, ...], more: bool) -> pl.DataFrame:
    try:
        lines = pl.read_lines(text.data, row_index_name="row", row_index_offset=1)
    except POLARS_ERRORS:
        raise CotagError(f"{text.source} is not UTF-8 text") from None
    lines = lines.filter(pl.col("line").str.contains(r"^\s*[^\s#]"))
    cells = lines["line"].str.extract_all(r"\S+")
    columns = [cells.list.get(at, null_on_oob=True).alias(name) for at, name in enumerate(fields)]
    sheet = Sheet(pl.DataFrame(columns), text.source, lines["row"])
    counts = cells.list.len()
    if (wrong := counts < len(fields) if more else counts != len(fields)).any():
        raise CotagError(f"{sheet.place(first(wrong))}: expected the fields {' '.join(fields)}")
    numbers = sheet.numbers(fields[-1:]).to_series()
    if numbers.is_nan().any():
        raise CotagError(f"{sheet.place(first(numbers.is_nan()))}: the {fields[-1]} is missing")
    return sheet.frame.with_columns(numbers)
