"""Checking a workspace before a run. Nothing is drawn, downloaded or sent."""
