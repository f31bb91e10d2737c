"""A graph from the test scores themselves, which needs no labels."""

from itertools import product

from cotag.studies.charts import gain_chart
from cotag.studies.findings import DIFFUSIONS, Finding, in_words
from cotag.studies.setting import Setting

TITLE = "Will a graph from scores do instead of labels?"


def run(setting: Setting) -> Finding:
    """SD and DASD on a graph from scores and, if there is a train half, on one from its labels."""
    train, test = setting.collection.train_half, setting.collection.test
    teachers = {"from scores": None} | ({} if train is None else {"from labels": train})
    jobs = list(product(DIFFUSIONS, teachers))
    ap = setting.each(lambda job: test.refined_ap(job[0], teachers[job[1]]), jobs)
    table = setting.gains(test.ap, ap, "graph")
    unlabelled = ap["sd", "from scores"]
    summary = f"SD on a graph from scores gives {in_words(setting.compare(test.ap, unlabelled))}."
    if train is not None:
        instead = setting.compare(ap["sd", "from labels"], unlabelled)
        summary += f" Against SD on a graph from labels, it is {in_words(instead)}."
    return Finding([summary], gain_chart(table, ["method", "graph"]), {"score-graph": table})
