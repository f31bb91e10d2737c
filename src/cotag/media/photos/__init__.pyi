from .formats import decoded_pixels as decoded_pixels
from .formats import is_animation as is_animation
from .reading import Photo as Photo
from .reading import read_photo as read_photo
