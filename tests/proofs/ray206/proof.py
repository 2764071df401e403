from proofs.harness import FAKE_CUDA, NEWEST, NEWEST_V1, Fix, Node, Observed, Proof

SHARED = Observed(
    "Each worker sees both GPUs, and both put their tensor on the first",
    lambda run: run.values("visible") == [2, 2] and set(run.values("used")) == {"cuda:0"},
)
ABSENT = Observed(
    "The worker on the second node names a GPU that it does not see",
    lambda run: sorted(run.values("exists")) == [False, True],
)


def uses_both(run):
    return set(run.values("used")) == {"cuda:0", "cuda:1"}


PROOFS = [
    Proof("first_gpu.py", SHARED, Fix.UNSAFE, [NEWEST, NEWEST_V1], uses_both, stand_in=FAKE_CUDA),
    Proof("first_gpu.py", SHARED, Fix.UNSAFE, cured=uses_both, gpus=2),
    Proof(
        "world_rank.py",
        ABSENT,
        Fix.UNSAFE,
        cured=lambda run: all(run.values("exists")),
        stand_in=FAKE_CUDA,
        nodes=[Node(cpus=1, gpus=1), Node(cpus=1, gpus=1)],
    ),
]
