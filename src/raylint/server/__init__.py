"""`raylint --server`. Only this package imports pygls, which is an optional dependency."""
