from .conversion import SOUND_TYPE as SOUND_TYPE
from .conversion import convert as convert
from .conversion import convert_sound as convert_sound
from .conversion import direct_type as direct_type
from .conversion import stream_type as stream_type
