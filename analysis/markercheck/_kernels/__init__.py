"""The compiled loops. They allocate nothing: callers pass in arrays made once, by the `new_*` functions.

Throughout, patients are sorted by stratum and then by falling time, so a risk set is a prefix of its
stratum, and a design `x` has shape (columns, patients).
"""
