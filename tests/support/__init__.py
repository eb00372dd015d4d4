"""Builders, mocks and outside programs that tests share."""
