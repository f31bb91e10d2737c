"""The papers' detectors: an RBF SVM for each feature and concept, fused by averaging."""
