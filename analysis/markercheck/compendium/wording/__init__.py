"""The sentences and table headings of the standard reports."""
