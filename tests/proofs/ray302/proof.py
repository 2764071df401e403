from proofs.harness import Hang, OnCuda, Proof

GLOO_TIMEOUT = Hang("Timed out waiting 10000ms")

PROOFS = [
    Proof(
        "guarded_all_reduce.py",
        GLOO_TIMEOUT,
        "guarded_all_reduce_remedy.py",
        cured=lambda run: run.value("samples") == 16,
    ),
    Proof(
        "lightning_save.py",
        GLOO_TIMEOUT,
        "lightning_save_remedy.py",
        # Every rank makes the call, and Lightning writes on rank 0 alone.
        cured=lambda run: dict(run.values("saved")) == {0: True, 1: False},
    ),
    *(
        Proof(
            f"{name}.py",
            Hang("Timed out waiting"),
            f"{name}_remedy.py",
            cured=lambda run: sorted(run.values("done")) == [0, 1],
        )
        for name in (
            "full_state_of_fsdp",
            "distributed_checkpoint",
            "zero_optimizer",
            "forward_with_a_buffer",
        )
    ),
]
PROOFS.append(
    Proof(
        "under_nccl.py",
        Hang("Watchdog caught collective operation timeout", in_worker=True),
        "under_nccl_remedy.py",
        cured=lambda run: run.value("samples") == 16,
        gpus=2,
        on_cuda=OnCuda("samples are on", workers=2),
        # The watchdog waits four times this long before it ends the worker.
        variables={"TORCH_NCCL_WAIT_TIMEOUT_DUMP_MILSEC": "1000"},
    )
)
