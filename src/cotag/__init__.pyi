from . import context as context
from . import metrics as metrics
from .api.detection import detect as detect
from .api.evaluation import evaluate as evaluate
from .api.refinement import refine as refine
from .api.training import train as train
from .errors import CotagError as CotagError
from .library.library import Library as Library
