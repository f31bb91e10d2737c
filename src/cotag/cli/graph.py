"""`cotag graph`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cotag.cli.console import printable, say
from cotag.cli.targets import check_targets


def command(
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Learn the graph from these labels.")
    ] = None,
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Or learn it from these scores.")
    ] = None,
    edges: Annotated[
        Path | None, typer.Option("--graph", metavar="FILE", help="Or read an edge list.")
    ] = None,
    adapt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Adapt the graph to these scores, by DASD.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option("-o", "--out", metavar="FILE", help="Save it as an edge list.")
    ] = None,
    concept: Annotated[
        str | None, typer.Option(metavar="NAME", help="List, and draw, this concept's neighbours.")
    ] = None,
    draw: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw it as PNG, SVG or PDF.")
    ] = None,
    sign: Annotated[
        Literal["positive", "negative", "both"], typer.Option(help="The edges to keep.")
    ] = "positive",
    neighbours: Annotated[int, typer.Option(help="Edges a concept in a learned graph.")] = 6,
    scale: Annotated[
        Literal["probability", "raw", "standard"], typer.Option(help="How to read scores.")
    ] = "probability",
) -> None:
    """Build, save, list and draw a concept graph. With no other output, print its edges."""
    from cotag.api.graphs import concept_graph
    from cotag.tables.edges import write_edges
    from cotag.tables.spreadsheet import as_text

    def cell(name: str) -> str:
        return as_text(printable(name))

    inputs = [labels, scores, edges, adapt]
    check_targets([out, draw], inputs)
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
        from cotag.api.graph_drawing import write_drawing

        write_drawing(graph if concept is None else graph.around(concept), draw, inputs)
    if out:
        write_edges(listed, out, inputs)
