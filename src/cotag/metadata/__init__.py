"""What files say of themselves: EXIF, IPTC, XMP, sidecars and containers.

Every source is translated into XMP's properties, so one reader and one writer serve them all.
"""
