"""Reads the versions that a project asks for, from every kind of file that can hold them."""
