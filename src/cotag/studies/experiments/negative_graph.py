"""The graph of concepts that exclude each other, alone and alternating with the positive one."""

from itertools import product

from cotag.studies.charts import gain_chart
from cotag.studies.findings import DIFFUSIONS, Finding, in_words
from cotag.studies.setting import Setting

TITLE = "Do negative correlations help?"
SIGNS = ("positive", "negative", "both")


def run(setting: Setting) -> Finding:
    """SD and DASD on each sign of the train labels' correlations."""
    train, test = setting.collection.train, setting.collection.test
    jobs = list(product(DIFFUSIONS, SIGNS))
    ap = setting.each(lambda job: test.refined_ap(job[0], train, sign=job[1]), jobs)
    table = setting.gains(test.ap, ap, "graph")
    alone = setting.compare(test.ap, ap["dasd", "negative"])
    added = setting.compare(ap["dasd", "positive"], ap["dasd", "both"])
    summary = (
        f"With DASD, the negative graph alone gives {in_words(alone)}. Against the positive graph "
        f"alone, alternating between both gives {in_words(added)}."
    )
    return Finding([summary], gain_chart(table, ["method", "graph"]), {"negative-graph": table})
