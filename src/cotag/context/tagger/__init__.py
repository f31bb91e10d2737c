"""The fitted tagger: from a picture's embedding and regions to the probability of each concept.

A model's logit says how well a word would caption a picture. The tagger says whether the thing is
in it. It was fitted once, on labelled pictures, and needs nothing from the library that it tags.
"""
