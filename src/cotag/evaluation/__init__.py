"""Measuring score tables and TREC runs against labels."""
