from .exporting import export as export
from .formats import FORMATS as FORMATS
from .job import ExportCancelled as ExportCancelled
