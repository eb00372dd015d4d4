"""Ablations: a grid of runs, and what each switch in it is worth."""
