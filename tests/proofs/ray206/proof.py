from proofs.harness import FAKE_CUDA, NEWEST, NEWEST_V1, Error, Fix, Node, Observed, OnCuda, Proof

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
    Proof("first_gpu.py", SHARED, Fix.UNSAFE, cured=uses_both, gpus=2, on_cuda=OnCuda("used", 2)),
    Proof(
        "world_rank_on_shared_gpu.py",
        # The driver gets only the end of a long error, and torch follows this with much advice.
        Error("invalid device ordinal", in_worker=True),
        Fix.UNSAFE,
        cured=lambda run: run.values("used") == ["cuda:0", "cuda:0"],
        gpus=1,
        on_cuda=OnCuda("used", workers=2, runs=["repaired"]),
    ),
    Proof(
        "world_rank.py",
        ABSENT,
        Fix.UNSAFE,
        cured=lambda run: run.values("exists") == [True, True],
        stand_in=FAKE_CUDA,
        nodes=[Node(cpus=1, gpus=1), Node(cpus=1, gpus=1)],
    ),
]
