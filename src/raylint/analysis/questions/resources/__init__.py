"""What a job reserves, and where its tensors lie."""
