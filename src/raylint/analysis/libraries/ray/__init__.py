"""Ray Train, AIR and Tune."""
