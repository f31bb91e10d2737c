from .lexicon import Concept as Concept
from .lexicon import built_in_lexicon as built_in_lexicon
from .lexicon import read_lexicon as read_lexicon
from .protocol import Detector as Detector
from .regions import Regions as Regions
from .zero_shot.opening import open_zero_shot as open_zero_shot
