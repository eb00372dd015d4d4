"""Writes that reach an EHR: after a person's approval, or at once on a throwaway server."""
