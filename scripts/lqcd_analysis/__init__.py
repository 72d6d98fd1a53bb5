"""The parts of analysis.py. All errors and fits come from pyerrors."""
