"""Resources and devices."""
