from proofs.harness import Error, Fix, Proof


def trains(run):
    return run.value("steps") == 2


PROOFS = [
    Proof("not_prepared.py", Error("has no len()"), Fix.SAFE, cured=trains),
    Proof("no_steps.py", Error("max_steps has to be specified"), "with_steps.py", cured=trains),
]
