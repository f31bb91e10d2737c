"""Which graph to diffuse over: of which sign, from scores or labels, or another collection's."""

from itertools import product

import numpy as np

from cotag.refining.graphs import concept_graph
from cotag.studies.charts import gain_chart
from cotag.studies.findings import DIFFUSIONS, Finding, Skipped, in_words
from cotag.studies.inputs import StudyInputs
from cotag.tables.align import ABSENT, concept_positions, id_positions

SIGNS = ("positive", "negative", "both")


def negative_graph(study: StudyInputs) -> Finding:
    """SD and DASD on each sign of the train labels' correlations."""
    train, test = study.collection.train, study.collection.test
    jobs = list(product(DIFFUSIONS, SIGNS))
    ap = study.each(lambda job: test.refined_ap(job[0], train, sign=job[1]), jobs)
    table = study.gains(test.ap, ap, "graph")
    alone = study.compare(test.ap, ap["dasd", "negative"])
    added = study.compare(ap["dasd", "positive"], ap["dasd", "both"])
    summary = (
        f"With DASD, the negative graph alone gives {in_words(alone)}. Against the positive graph "
        f"alone, alternating between both gives {in_words(added)}."
    )
    return Finding([summary], gain_chart(table, ["method", "graph"]), {"negative-graph": table})


def score_graph(study: StudyInputs) -> Finding:
    """SD and DASD on a graph from scores and, if there is a train half, on one from its labels."""
    train, test = study.collection.train_half, study.collection.test
    sources = {"from scores": None} | ({} if train is None else {"from labels": train})
    jobs = list(product(DIFFUSIONS, sources))
    ap = study.each(lambda job: test.refined_ap(job[0], sources[job[1]]), jobs)
    table = study.gains(test.ap, ap, "graph")
    unlabelled = ap["sd", "from scores"]
    summary = f"SD on a graph from scores gives {in_words(study.compare(test.ap, unlabelled))}."
    if train is not None:
        instead = study.compare(ap["sd", "from labels"], unlabelled)
        summary += f" Against SD on a graph from labels, it is {in_words(instead)}."
    return Finding([summary], gain_chart(table, ["method", "graph"]), {"score-graph": table})


def other_graph(study: StudyInputs) -> Finding:
    """The case that DASD was made for, over the concepts that the two collections share."""
    collection, other = study.collection, study.other
    theirs = concept_positions(collection.concepts, other.concepts)
    shared = np.flatnonzero(theirs != ABSENT)
    if len(shared) < 2 or not np.any(collection.test.labels[:, shared] == 1):
        raise Skipped(f"It needs two or more labelled concepts in common with {other.name}.")
    test = collection.test.select(shared)
    # The labels of this test half must not come back by way of the other collection.
    unseen = np.flatnonzero(id_positions(other.train.scores.ids, test.scores.ids) == ABSENT)
    if not len(unseen):
        raise Skipped(f"Every train item of {other.name} has the id of a test item here.")
    sources = {"other": other.train.take(unseen).select(theirs[shared])}
    if collection.train_half is not None:
        sources["own"] = collection.train.select(shared)
    graphs = {name: concept_graph(labels=h.label_table).weights for name, h in sources.items()}
    jobs = list(product(DIFFUSIONS, graphs))
    ap = study.each(lambda job: test.refined_ap(job[0], graph=graphs[job[1]]), jobs)
    table = study.gains(test.ap, ap, "graph")
    fixed, adapted = (ap[method, "other"] for method in DIFFUSIONS)
    summary = (
        f"On the {len(shared)} concepts shared with {other.name}, SD with the graph of that "
        f"collection's train labels gives {in_words(study.compare(test.ap, fixed))}. "
        f"Against that, adapting it with DASD gives {in_words(study.compare(fixed, adapted))}."
    )
    return Finding([summary], gain_chart(table, ["method", "graph"]), {"other-graph": table})
