"""What the rules ask of a trace. The folders are named after the rules' families."""
