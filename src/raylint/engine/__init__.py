"""From paths to findings: the gates, the cache, the rules, suppression, and fixing until stable."""
