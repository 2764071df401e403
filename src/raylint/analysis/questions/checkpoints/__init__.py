"""What a job reports and saves, and what the driver makes of it."""
