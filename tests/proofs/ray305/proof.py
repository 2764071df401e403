from proofs.harness import NEWEST, NEWEST_V1, Error, Fix, Proof

TWICE = Error("trying to initialize the default process group twice")

PROOFS = [
    Proof(
        "second_group.py",
        TWICE,
        Fix.SAFE,
        on=(NEWEST, NEWEST_V1),
        cured=lambda run: set(run.values("workers")) == {2},
    ),
    Proof("lone_worker.py", TWICE, Fix.SAFE),
]
