"""Each rule's claim about Ray, as a script that is linted, run, fixed and run again."""
