from .opening import open_zero_shot as open_zero_shot
