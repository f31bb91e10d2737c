from .precision import average_precision as average_precision
from .precision import inferred_average_precision as inferred_average_precision
from .precision import mean_average_precision as mean_average_precision
from .precision import precision_at as precision_at
from .significance import Comparison as Comparison
from .significance import compare as compare
