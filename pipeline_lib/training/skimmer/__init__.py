"""Trains the skimmer, on lines of real pages and on typeset ones."""
