"""An abstract interpreter for Python.

It takes both arms of a branch, one after the other, on a single state. A write made under a
condition leaves a Choice between the new value and the old, so no state is ever copied or merged.
"""
