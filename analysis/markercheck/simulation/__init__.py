"""Cohorts with a known truth: level, power and planning."""
