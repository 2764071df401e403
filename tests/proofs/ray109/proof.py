from proofs.harness import Error, Observed, Proof

REFUSED = Error("error: unrecognized arguments: --node-ip-address", in_worker=True)
IGNORED = Observed("The worker has the default, not the flag", lambda run: run.value("epochs") == 1)


def has_the_flag(run):
    return run.value("epochs") == 9


PROOFS = [
    Proof("strict.py", REFUSED, "through_config.py", cured=has_the_flag),
    Proof("lenient.py", IGNORED, "through_config.py", cured=has_the_flag),
    Proof("on_import", IGNORED, "through_config.py", cured=has_the_flag),
]
