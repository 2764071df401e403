from proofs.harness import RAY_2_44_PYDANTIC_1, RAY_2_44_V2, Error, Proof

PROOFS = [
    Proof(
        "pydantic_1",
        Error("model_dump_json"),
        "pydantic_2",
        on=[RAY_2_44_PYDANTIC_1],
        cured=lambda run: run.value("checkpoint") == ["model.txt"],
        pinned=True,
        repaired_on=RAY_2_44_V2,
    )
]
