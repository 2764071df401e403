"""OmegaConf: configs that are merged, and whose values refer to one another."""
