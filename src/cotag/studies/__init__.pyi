from .findings import Finding as Finding
from .running import study as study
