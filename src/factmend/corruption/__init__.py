"""Makes training errors: one small class for each kind, from a clean summary to edits."""
