"""Facts about Ray, torch and the frameworks around them, as data."""
