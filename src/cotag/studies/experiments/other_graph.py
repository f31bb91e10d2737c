"""A graph learned on one collection and applied to another: the case DASD was made for."""

from itertools import product

import numpy as np

from cotag.refining.graphs import concept_graph
from cotag.studies.charts import gain_chart
from cotag.studies.findings import DIFFUSIONS, Finding, Skipped, in_words
from cotag.studies.setting import Setting
from cotag.tables.align import ABSENT, concept_positions, id_positions

TITLE = "Does a graph carry over from another collection?"


def run(setting: Setting) -> Finding:
    """Both graphs, and the measure, are over the concepts that the collections share."""
    collection, other = setting.collection, setting.other
    theirs = concept_positions(collection.concepts, other.concepts)
    shared = np.flatnonzero(theirs != ABSENT)
    if len(shared) < 2 or not np.any(collection.test.labels[:, shared] == 1):
        raise Skipped(f"It needs two or more labelled concepts in common with {other.name}.")
    test = collection.test.select(shared)
    # The labels of this test half must not come back by way of the other collection.
    unseen = np.flatnonzero(id_positions(other.train.scores.ids, test.scores.ids) == ABSENT)
    if not len(unseen):
        raise Skipped(f"Every train item of {other.name} has the id of a test item here.")
    teachers = {"other": other.train.take(unseen).select(theirs[shared])}
    if collection.train_half is not None:
        teachers["own"] = collection.train.select(shared)
    graphs = {name: concept_graph(labels=h.label_table).weights for name, h in teachers.items()}
    jobs = list(product(DIFFUSIONS, graphs))
    ap = setting.each(lambda job: test.refined_ap(job[0], graph=graphs[job[1]]), jobs)
    table = setting.gains(test.ap, ap, "graph")
    fixed, adapted = (ap[method, "other"] for method in DIFFUSIONS)
    summary = (
        f"On the {len(shared)} concepts shared with {other.name}, SD with the graph of that "
        f"collection's train labels gives {in_words(setting.compare(test.ap, fixed))}. "
        f"Against that, adapting it with DASD gives {in_words(setting.compare(fixed, adapted))}."
    )
    return Finding([summary], gain_chart(table, ["method", "graph"]), {"other-graph": table})
