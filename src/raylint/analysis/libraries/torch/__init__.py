"""torch, and the tensors and arrays that it shares with numpy."""
