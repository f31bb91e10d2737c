"""Kernels, solvers and folds that serve all concepts at once."""
