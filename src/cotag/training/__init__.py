"""Training the papers' detectors on labelled pictures, and scoring pictures with them."""
