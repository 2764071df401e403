from proofs.harness import Fix, Observed, Proof

APART = Observed(
    "After one step from the same start, the two ranks' weights are -1 and -3.",
    lambda run: sorted(run.values("weight")) == [-3, -1],
)


def averaged(run):
    return run.values("weight") == [-2, -2]


PROOFS = [
    Proof("dropped_result.py", APART, Fix.UNSAFE, cured=averaged),
    Proof("around_the_wrapper.py", APART, "through_the_wrapper.py", cured=averaged),
]
