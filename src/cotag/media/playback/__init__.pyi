from .conversion import convert as convert
from .conversion import direct_type as direct_type
from .conversion import stream_type as stream_type
