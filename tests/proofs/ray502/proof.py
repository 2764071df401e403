from proofs.harness import Error, Fix, Proof


def is_stored(run):
    return run.value("files") == ["state.txt"]


PROOFS = [
    Proof("report_after_block.py", Error("Failed to open local file"), Fix.SAFE, cured=is_stored),
    Proof("async_upload.py", Error("FileNotFoundError"), "async_from_mkdtemp.py", cured=is_stored),
]
PROOFS += [
    Proof(script, Error("FileNotFoundError"), repair, cured=is_stored)
    for script, repair in (
        ("returned_from_block.py", "returned_from_mkdtemp.py"),
        ("read_after_download.py", "read_inside_block.py"),
    )
]
