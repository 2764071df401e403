"""What several families of rules ask of a trace."""
