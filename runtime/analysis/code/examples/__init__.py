"""Reads the code in a page: its imports, variables and calls, in any language."""
