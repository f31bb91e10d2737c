"""`cotag graph`."""

from pathlib import Path
from typing import Literal

import click

from cotag.cli.console import file_option, say
from cotag.names import printable
from cotag.output import check_targets, drawing_kind


@click.command("graph")
@file_option("--labels", help="Learn the graph from these labels.")
@file_option("--scores", help="Or learn it from these scores.")
@file_option("--graph", "edges", help="Or read an edge list.")
@file_option("--adapt", help="Adapt the graph to these scores, by DASD.")
@file_option("-o", "--out", help="Save it as an edge list.")
@click.option("--concept", metavar="NAME", help="List, and draw, this concept's neighbours.")
@file_option("--draw", help="Draw it as PNG, SVG or PDF.")
@click.option(
    "--sign",
    type=click.Choice(["positive", "negative", "both"]),
    default="positive",
    help="The edges to keep.",
)
@click.option("--neighbours", default=6, help="Edges a concept in a learned graph.")
@click.option(
    "--scale",
    type=click.Choice(["probability", "raw", "standard"]),
    default="probability",
    help="How to read scores.",
)
def command(
    labels: Path | None,
    scores: Path | None,
    edges: Path | None,
    adapt: Path | None,
    out: Path | None,
    concept: str | None,
    draw: Path | None,
    sign: Literal["positive", "negative", "both"],
    neighbours: int,
    scale: Literal["probability", "raw", "standard"],
) -> None:
    """Build, save, list and draw a concept graph. With no other output, print its edges."""
    from cotag.refining.graphs import concept_graph
    from cotag.tables.edges import write_edges
    from cotag.tables.spreadsheet import guarded_cell
    from cotag.tables.writing import table_kind

    def cell(name: str) -> str:
        return guarded_cell(printable(name))

    inputs = [labels, scores, edges, adapt]
    kinds = (out, table_kind), (draw, drawing_kind)
    check_targets([(path, kind(path)) for path, kind in kinds if path], inputs)
    before = graph = concept_graph(
        labels=labels, scores=scores, edges=edges, sign=sign, neighbours=neighbours, scale=scale
    )
    if adapt:
        before, graph = graph.adapted(adapt, sign=sign, scale=scale)
    listed = graph.edges
    say(f"{len(graph.concepts):,} concepts, {len(listed.weights):,} edges")
    if concept is not None:
        earlier = {neighbour.concept: neighbour.share for neighbour in before.neighbours(concept)}
        for neighbour in graph.neighbours(concept):
            change = f"\t(was {earlier.get(neighbour.concept, 0):.0%})" if adapt else ""
            print(
                f"{cell(neighbour.concept)}\t{neighbour.weight:.4f}\t{neighbour.share:.0%}{change}"
            )
    elif not (out or draw):
        for first, second, weight in zip(listed.first, listed.second, listed.weights, strict=True):
            print(f"{cell(first)}\t{cell(second)}\t{weight:.4f}")
    if draw:
        from cotag.refining.graph_drawing import write_drawing

        write_drawing(graph if concept is None else graph.around(concept), draw, inputs)
    if out:
        write_edges(listed, out, inputs)
