"""Plots of the experiments' tables, built on ``tokenlaws.figures``."""
