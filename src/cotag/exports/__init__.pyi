from .exporting import export as export
from .formats import Format as Format
