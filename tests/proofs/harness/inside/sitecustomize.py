"""Python runs this at start-up in the sandbox. It hands drivers and workers to the fork server."""

import os
import sys

from startup import SERVER_SOCKET, apply_patch, hand_over, role_of

role = role_of(sys.orig_argv)
if role:
    wants_fresh_start = role == "driver" and "PROOF_FRESH_DRIVER" in os.environ
    if os.path.exists(SERVER_SOCKET) and not wants_fresh_start:
        hand_over(sys.orig_argv)
    apply_patch(role)
