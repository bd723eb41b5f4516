"""Erasing calls from everywhere that callbench put them."""
