"""Rewrites a whole job for Train V2, or says what stands in the way."""
