from proofs.harness import Fix, Observed, Proof

ONE_SHARD = Observed(
    "Each worker's tree is grown from 200 of the 400 rows",
    lambda run: set(run.values("rows")) == {200},
)

PROOFS = [
    Proof(script, ONE_SHARD, Fix.UNSAFE, cured=lambda run: set(run.values("rows")) == {400})
    for script in ("no_network.py", "no_learner.py")
]
