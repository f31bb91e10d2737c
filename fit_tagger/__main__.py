"""`make tagger`: writes the built-in lexicon's text vectors, and the tagger, into the package."""

from dataclasses import replace

from cotag.context.tagger.model import SHIPPED
from cotag.detectors import Concept, open_zero_shot
from cotag.detectors.zero_shot.cache import read_vectors, write_vectors
from cotag.detectors.zero_shot.detector import prompts_of
from cotag.detectors.zero_shot.siglip import PROMPTS
from fit_tagger.corpus import LEXICON, fitted_tagger

wordings = [wording for concept in LEXICON for wording in (concept, concept.bare)]
texts = list(dict.fromkeys(text for wording in wordings for text in prompts_of(wording)))
if texts != list(read_vectors(PROMPTS)):
    afresh = replace(open_zero_shot(), shipped=None)
    write_vectors(PROMPTS, texts, afresh.directions([Concept(t, prompts=(t,)) for t in texts]))
    read_vectors.cache_clear()
fitted_tagger().save(SHIPPED)
print(f"Wrote {SHIPPED}")
