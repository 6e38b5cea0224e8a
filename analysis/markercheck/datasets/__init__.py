"""The catalogue: public cohorts and gene sets."""
