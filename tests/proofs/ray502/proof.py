from proofs.harness import Error, Fix, Proof

# The error must name the folder that was deleted: the script's own, or Ray's download.
OWN_FOLDER = Error("FileNotFoundError", because="/block-")
DOWNLOAD = Error("FileNotFoundError", because="/checkpoint_tmp_")


def is_stored(run):
    return run.value("files") == ["state.txt"]


PROOFS = [
    Proof(script, symptom, repair, cured=is_stored)
    for script, symptom, repair in (
        ("report_after_block.py", Error("Failed to open local file"), Fix.SAFE),
        ("async_upload.py", OWN_FOLDER, "async_from_mkdtemp.py"),
        ("returned_from_block.py", OWN_FOLDER, "returned_from_mkdtemp.py"),
        ("read_after_download.py", DOWNLOAD, "read_inside_block.py"),
    )
]
