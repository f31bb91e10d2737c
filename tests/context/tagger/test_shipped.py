"""The tagger that ships, on real pictures that it was not fitted on."""

import numpy as np
import pytest

from cotag.context.tagger.evidence import Views
from cotag.context.tagger.model import shipped_tagger
from cotag.detectors import built_in_lexicon, open_zero_shot
from fit_tagger.corpus import NAMES, logits_of, read_coco, read_labels, training_labels
from fit_tagger.measures import precision_and_recall
from fit_tagger.pictures import views_of

LEXICON = built_in_lexicon()
IS_ANIMAL = np.array([concept.category == "Animals" for concept in LEXICON])


@pytest.fixture(scope="module")
def check(data):
    return read_labels(data / "tags/check.csv")


def tagged(views):
    return shipped_tagger().known(views)[0].T >= 0


def test_it_was_fitted_on_this_model_and_lexicon():
    tagger = shipped_tagger()
    assert (tagger.identity, list(tagger.names)) == (open_zero_shot().identity, NAMES)
    np.testing.assert_allclose(
        tagger.texts.lexicon.weights, logits_of(LEXICON)[1].weights, atol=0.05
    )


def test_it_learned_nothing_from_the_pictures_that_check_it(check):
    assert not set(training_labels().pictures) & set(check.pictures)


@pytest.mark.parametrize(
    ("kind", "floors", "without_regions"),
    [("photos", (0.93, 0.88), (0.91, 0.82)), ("tags/frames", (0.88, 0.8), (0.86, 0.72))],
)
def test_precision_and_recall_stay_above_their_floors(check, kind, floors, without_regions):
    pictures = [picture for picture in check.pictures if picture.startswith(kind)]
    views, labels = views_of(pictures), check.labels[np.isin(check.pictures, pictures)]
    for seen, least in (views, floors), (Views.whole(views.embeddings), without_regions):
        assert np.all(np.array(precision_and_recall(labels, tagged(seen))) >= least)


def test_pictures_of_people_alone_get_no_animal_tag(check, data):
    last = sorted(f"photos/coco/images/{p.name}" for p in data.glob("photos/coco/images/*"))[1500:]
    pictures, labels = [], np.vstack([check.marks, read_coco(last, LEXICON)])
    for picture, row in zip([*check.pictures, *last], labels, strict=True):
        # COCO labels few kinds of animal, so only its pictures with nothing but a person count.
        alone = np.nansum(row[IS_ANIMAL] if picture in check.pictures else row[1:]) == 0
        pictures += [picture] * bool(row[NAMES.index("person")] == 1 and alone)
    assert len(pictures) >= 100
    wrong = tagged(views_of(pictures)) & IS_ANIMAL
    assert [(pictures[row], NAMES[column]) for row, column in np.argwhere(wrong)] == []
