"""Flagging transcripts without references, and grading the flags against them."""
